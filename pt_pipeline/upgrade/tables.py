"""Converting tables from the DuckDB files in which releases 0.1.0 and 0.2.0 stored them."""

from datetime import date
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect
from pt_pipeline.disk import checksum, read_record
from pt_pipeline.ingest.archive.removals import ClosedMonth, changing_removals
from pt_pipeline.settings import Settings
from pt_pipeline.store.files import draft_of
from pt_pipeline.store.kept import KeptFile, kept_folder
from pt_pipeline.store.partitions import Store, publish
from pt_pipeline.store.stamps import Stamp, read_stamp, stamp_file
from pt_pipeline.store.views import select_files
from pt_pipeline.tables.catalogue import TABLES


def convert_tables(store: Store, settings: Settings, scratch: Path) -> None:
    """Their rows can be read as before, until the next run builds them again."""
    kept = sorted(kept_folder(store).rglob("*.duckdb"), key=lambda path: "service_days" in path.parts[-3:])
    with connect(settings.resources.budget_mb // 2, spill=scratch) as db:
        for path in kept:
            _convert(db, path)
        for path in sorted(store.tables.rglob("*.duckdb"), key=lambda path: -len(path.parts)):
            _convert(db, path)
            path.with_name("stamp.json").unlink(missing_ok=True)
            path.unlink()
    if kept:
        with changing_removals(store) as removals:
            for month in removals.months:
                month.files = dict(_converted(store, month, name) for name in month.files)
    for path in kept:
        path.unlink()


def _convert(db: DuckDBPyConnection, old: Path) -> None:
    """A damaged file is left out, and is then known to be missing. Any other fault stops the upgrade."""
    column, _, partition = old.parent.name.partition("=")
    table = TABLES.get(old.parent.parent.name if partition else column)
    if table is None or old.stem == "blank":
        return
    record = read_record(stamp_file(old))
    stamp = Stamp.model_validate_json(record) if record else Stamp(fingerprint="")
    rows = select_files(table, [old])
    if checksum(old) == stamp.checksum or _is_readable(db, rows):
        draft = draft_of(db, table, db.sql(rows), date.fromisoformat(partition) if partition else None)
        publish(draft.path, old.with_suffix(".parquet"), stamp.model_copy(update={"checksum": ""}))


def _is_readable(db: DuckDBPyConnection, rows: str) -> bool:
    """DuckDB checks the sums of the blocks that it reads."""
    try:
        db.execute(f"select max(hash(columns(*))) from ({rows})").fetchall()
    except duckdb.Error:
        return False
    return True


def _converted(store: Store, month: ClosedMonth, name: str) -> tuple[str, str]:
    """A kept file's name and checksum. If its two places then differ, the next run mends that."""
    if name.endswith(".html"):
        return name, month.files[name]
    renamed = name.removesuffix(".duckdb").removesuffix(".parquet") + ".parquet"
    file = KeptFile.of(store, month.month, renamed, month.files[name])
    stamp = read_stamp(file.copy) or read_stamp(file.path)
    return renamed, stamp.checksum if stamp else file.checksum
