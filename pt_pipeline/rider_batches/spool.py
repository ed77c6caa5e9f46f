"""Rows that wait on disk, at a fraction of a temporary table's cost."""

from pathlib import Path
from tempfile import mkstemp

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.arrays import Columns, arrow_table
from pt_pipeline.database import spill_folder


class Spool:
    """A nameless file in the spill folder."""

    def __init__(self, db: DuckDBPyConnection, schema: pa.Schema) -> None:
        self._schema = schema
        descriptor, path = mkstemp(dir=spill_folder(db))
        self._sink, self._source = pa.OSFile(descriptor, "w"), pa.OSFile(path)
        Path(path).unlink()
        self._writer = pa.ipc.new_stream(self._sink, schema)

    def pack(self, columns: Columns | pa.Table) -> pa.Table:
        return arrow_table(columns).select(self._schema.names).cast(self._schema)

    def write(self, rows: pa.Table) -> None:
        self._writer.write(rows)

    def close(self) -> pa.RecordBatchReader:
        """The rows, which can be read once."""
        with self._sink:
            self._writer.close()
        return pa.ipc.open_stream(self._source)
