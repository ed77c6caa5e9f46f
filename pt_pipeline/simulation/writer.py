"""Streaming the simulator's arrays through DuckDB, whose queries in `sql/` spell them out as files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.database import connect, literal
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.riders import define_rider_id
from pt_pipeline.simulation.fares import RECORDS
from pt_pipeline.simulation.population import trait
from pt_pipeline.simulation.scenario import Columns
from pt_pipeline.simulation.travel import PURPOSES

MEMORY_MB = 2000


class Writer:
    """Runs queries by name. A query reads the `parts` that come with it as the table `given`."""

    def __init__(self, db: DuckDBPyConnection, root: Path, drafts: Path) -> None:
        self._db, self._root, self._drafts = db, root, drafts

    def keep_rides(self, parts: Iterable[Columns]) -> int:
        """Keep the parts as the table `rides`, for several queries to read. Returns how many there are."""
        self._give(parts)
        [(rides,)] = self._db.execute("create temp table rides as from given").fetchall()
        return rides

    def copy(self, query: str, path: str, parts: Iterable[Columns] | None = None) -> None:
        """Write a file. It appears whole, since a sensor may be watching its folder."""
        if parts is not None:
            self._give(parts)
        draft = self._drafts / Path(path).name
        self._db.execute(f"copy ({_sql(query)}) to {literal(draft)}")
        draft.replace(self._root / path)

    def fetch(self, query: str, parts: Iterable[Columns]) -> pa.Table:
        self._give(parts)
        return self._db.sql(_sql(query)).to_arrow_table()

    def _give(self, parts: Iterable[Columns]) -> None:
        batches = map(pa.record_batch, parts)
        first = next(batches)
        self._db.register("given", pa.RecordBatchReader.from_batches(first.schema, chain([first], batches)))


@contextmanager
def open_writer(root: Path, day: date) -> Iterator[Writer]:
    """A writer for the project in `root`, whose times and dates count from `day`."""
    variables = {
        "day": day,
        "kinds": trait("name").tolist(),
        "card_types": trait("card_type").tolist(),
        "purposes": list(PURPOSES),
        "records": list(RECORDS),
    }
    with (
        TemporaryDirectory(dir=root, prefix=".draft") as drafts,
        connect(MEMORY_MB, spill=Path(drafts)) as db,
    ):
        db.execute("set preserve_insertion_order = true")  # the same scenario gives the same bytes
        for name, value in variables.items():
            db.execute(f"set variable {name} = ?", [value])
        define_rider_id(db, project_key(root))
        db.execute(_sql("names"))
        yield Writer(db, root, Path(drafts))


def _sql(name: str) -> str:
    return (Path(__file__).with_name("sql") / f"{name}.sql").read_text(encoding="utf-8")
