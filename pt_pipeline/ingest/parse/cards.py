"""The rider ids of card numbers that come from anywhere but a landed file."""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql, scalar
from pt_pipeline.ingest.parse.cells import NO_VALUE, PADDING
from pt_pipeline.riders import define_rider_id, operator_mask
from pt_pipeline.settings.sources import Operator


def rider_ids(
    db: DuckDBPyConnection, key: str, cards: list[str], operators: Sequence[Operator] = ()
) -> list[int | None]:
    """Each card's id, as a fare file that spelled it so would give it. None where that row is rejected.

    The card of an operator that numbers its own is written with that operator's name, as in `north:0041`.
    """
    masks = {one.name: operator_mask(one.name) for one in operators if "card" in one.own_ids}
    parts = [(card, *card.strip(PADDING).partition(":")) for card in cards]
    trimmed = ((number if name in masks else card).strip(PADDING) for card, name, _, number in parts)
    cells = [None if cell in NO_VALUE else cell for cell in trimmed]
    define_rider_id(db, key)
    run_sql(db, Path(__file__).with_name("ids.sql"))
    found = scalar(db, "select [rider_id_of(read_id(cell)) for cell in ?::varchar[]]", cells)
    return [rider and rider ^ masks.get(name, 0) for rider, (_, name, _, _) in zip(found, parts, strict=True)]
