"""A table as a CSV, Parquet, GeoJSON or OMX file, whole or for a list of cards."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.database import identifier, literal, scalar
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.parse.cards import rider_ids
from pt_pipeline.report.card_list import may_have_heading, read_cards
from pt_pipeline.report.geojson import GEOMETRIES, write_geojson
from pt_pipeline.report.omx import PLACES, number_places, write_omx
from pt_pipeline.report.output import draft_of, format_of
from pt_pipeline.settings.sources import Operator
from pt_pipeline.tables.schema import RIDER_ID, Table

ONLY_FOR = {".geojson": GEOMETRIES, ".omx": PLACES}
"""The formats that only some tables have."""
BYTE_ORDER_MARK = "\ufeff"
# A spreadsheet runs a cell that starts like a formula, but shows it as text after an apostrophe.
AS_TEXT = r"""
create or replace temp macro as_text(cell) as case
    when regexp_full_match(cell, '-[0-9.]*') then cell
    when regexp_matches(cell, '^(\s*[=+@-]|[\t\r])') then '''' || cell
    else cell
end
"""


def export_table(
    db: DuckDBPyConnection,
    table: Table,
    out: Path,
    cards: Path | None,
    key: str,
    operators: Sequence[Operator] = (),
) -> int:
    """Write the table in the format that `out`'s extension names, and return the number of rows.

    With `cards`, write those riders' rows, led by `card_id` and `is_found`. A card with no rows has one,
    with `is_found` false.
    """
    extension = format_of(out, [".csv", ".parquet", *ONLY_FOR])
    if table.name not in ONLY_FOR.get(extension, [table.name]):
        raise UsageError(f"{extension} is only for {', '.join(ONLY_FOR[extension])}. Use .csv or .parquet.")
    if cards and cards.resolve() == out.resolve():
        raise UsageError(f"{out} is the list of cards. Choose another name for the export.")

    query = _rows_of_cards(db, table, cards, key, operators) if cards else f"from {table.name} order by all"
    with draft_of(out) as draft:
        if extension == ".geojson":
            return write_geojson(db, table.name, draft)
        if extension == ".omx":
            with draft_of(out.with_name(f"{out.stem}_{PLACES[table.name]}s.csv")) as key_file:
                _write_csv(db, number_places(db, table.name), key_file)
                return write_omx(db, table.name, draft)
        return (_write_csv if extension == ".csv" else _write_parquet)(db, query, draft)


def _rows_of_cards(
    db: DuckDBPyConnection, table: Table, path: Path, key: str, operators: Sequence[Operator]
) -> str:
    if RIDER_ID not in table.columns:
        raise UsageError(f"{table.name} has no rows by rider. Leave out --cards, or export rider_segments.")
    cards = read_cards(path)
    ids = pa.array(rider_ids(db, key, cards, operators), pa.uint64())
    db.register(
        "listed_cards", pa.table({"card_id": cards, "listed_id": ids, "list_position": range(len(cards))})
    )
    db.execute(f"""
        create or replace temp table card_rows as
        with found as (from {table.name} where rider_id in (select listed_id from listed_cards))
        select list_position, card_id, rider_id is not null as is_found, found.*
        from listed_cards left join found on rider_id = listed_id
    """)
    if not scalar(db, "select bool_or(is_found) from card_rows"):
        raise UsageError(
            f"No card in {path} has a row in {table.name}. Check the month, and that the list spells card "
            "numbers as the fare files do, leading zeros included."
        )
    if may_have_heading(cards):
        db.execute("delete from card_rows where list_position = 0 and not is_found")
    columns = ", ".join(identifier(column.name) for column in table.columns)
    return f"select * exclude (list_position) from card_rows order by list_position, {columns}"


def _write_csv(db: DuckDBPyConnection, query: str, path: Path) -> int:
    db.execute(AS_TEXT)
    rows = db.sql(query)
    cells = [_csv_cell(name, str(kind)) for name, kind in zip(rows.columns, rows.types, strict=True)]
    # Without the mark, Excel reads UTF-8 in the local code page. DuckDB writes it as part of the first name.
    names = [BYTE_ORDER_MARK + rows.columns[0], *rows.columns[1:]]
    columns = ", ".join(f"{cell} as {identifier(name)}" for cell, name in zip(cells, names, strict=True))
    return scalar(db, f"copy (select {columns} from ({query})) to {literal(path)} (format csv, header)")


def _csv_cell(name: str, kind: str) -> str:
    if kind == "VARCHAR":
        return f"as_text({identifier(name)})"
    is_nested = kind.startswith(("MAP", "STRUCT")) or kind.endswith("]")
    return f"to_json({identifier(name)})" if is_nested else identifier(name)


def _write_parquet(db: DuckDBPyConnection, query: str, path: Path) -> int:
    return scalar(db, f"copy ({query}) to {literal(path)} (format parquet, compression zstd)")
