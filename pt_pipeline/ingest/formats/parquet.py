"""A Parquet file's values, spelled as a text export would spell them."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

CHUNK_ROWS = 65_536


class ParquetTable:
    separator = ""
    unended_row: int | None = None

    def __init__(self, file: IO[bytes]) -> None:
        import pyarrow.parquet

        self._parquet = pyarrow.parquet.ParquetFile(file)
        self.columns: list[str] = self._parquet.schema_arrow.names

    def chunks(self) -> Iterator[pa.Table]:
        first = 1
        for batch in self._parquet.iter_batches(CHUNK_ROWS):
            cells = {str(position): _as_text(column) for position, column in enumerate(batch.columns)}
            rows = pa.arange(first, first + len(batch))
            yield pa.table({**cells, "row": rows, "fault": pa.nulls(len(batch), pa.string())})
            first += len(batch)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.nulls(len(column), pa.string())
    if pa.types.is_floating(column.type):
        # pandas turns a column of ids into floats if one is missing, and Arrow would spell them 1.2e+11.
        column = column.cast(pa.float64())
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        whole = pc.if_else(is_whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(whole, column.cast(pa.string()))
    if pa.types.is_timestamp(column.type):
        spelled = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return pc.binary_join_element_wise(spelled, "Z", "") if column.type.tz else spelled
    return column.cast(pa.string())
