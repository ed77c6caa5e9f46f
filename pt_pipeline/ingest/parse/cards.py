"""The rider ids of card numbers that come from anywhere but a landed file."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql, scalar
from pt_pipeline.ingest.parse.cells import NO_VALUE, PADDING
from pt_pipeline.riders import define_rider_id


def rider_ids(db: DuckDBPyConnection, key: str, cards: list[str]) -> list[int | None]:
    """Each card's id, as a fare file that spelled it so would give it. None where that row is rejected."""
    trimmed = (card.strip(PADDING) for card in cards)
    cells = [None if cell in NO_VALUE else cell for cell in trimmed]
    define_rider_id(db, key)
    run_sql(db, Path(__file__).with_name("ids.sql"))
    return list(scalar(db, "select [rider_id_of(read_id(cell)) for cell in ?::varchar[]]", cells))
