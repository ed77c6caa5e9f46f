"""A Parquet file's values, spelled as a text export would spell them."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from pt_pipeline.ingest.formats.table import Table

CHUNK_ROWS = 65_536


class ParquetTable(Table):
    def __init__(self, file: IO[bytes]) -> None:
        import pyarrow.parquet

        # In nanoseconds, the year 9999 that databases write for "never" would wrap round to another year.
        self._parquet = pyarrow.parquet.ParquetFile(file, coerce_int96_timestamp_unit="us")
        schema = self._parquet.schema_arrow
        self.columns = schema.names
        # Spark and Hive write INT96 in UTC, and Impala in local time.
        int96 = {column.path for column in self._parquet.schema if column.physical_type == "INT96"}
        self.in_unknown_zone = [
            position for position, field in enumerate(schema) if field.name in int96 and not field.type.tz
        ]

    def chunks(self) -> Iterator[pa.Table]:
        first = 1
        for batch in self._parquet.iter_batches(CHUNK_ROWS):
            cells = {str(position): _as_text(column) for position, column in enumerate(batch.columns)}
            rows = pa.arange(first, first + len(batch))
            yield pa.table({**cells, "row": rows, "fault": pa.nulls(len(batch), pa.string())})
            first += len(batch)


def _as_text(column: pa.Array) -> pa.Array:
    if isinstance(column.type, pa.UuidType):
        return pa.array([uuid and str(uuid) for uuid in column.to_pylist()], pa.string())
    if isinstance(column.type, pa.BaseExtensionType):
        return _as_text(column.storage)
    if pa.types.is_dictionary(column.type):
        return _as_text(column.dictionary).take(column.indices)
    if pa.types.is_nested(column.type):
        return pa.nulls(len(column), pa.string())
    if pa.types.is_floating(column.type):
        # pandas turns a column of ids into floats if one is missing, and Arrow would spell them 1.2e+11.
        column = column.cast(pa.float64())
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        whole = pc.if_else(is_whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(whole, column.cast(pa.string()))
    if pa.types.is_decimal(column.type):
        # A database's NUMBER comes with ten decimal places, and Arrow spells its zero 0E-10.
        trimmed = r"^(0)E-\d+$|^(-?\d+)\.0*$|^(-?\d+\.\d*[1-9])0+$"
        return pc.replace_substring_regex(column.cast(pa.string()), trimmed, r"\1\2\3")
    if pa.types.is_timestamp(column.type):
        spelled = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return pc.binary_join_element_wise(spelled, "Z", "") if column.type.tz else spelled
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:  # bytes that are not text, such as a geometry or a chip's serial number
        return pa.array([value and _text_or_hex(value) for value in column.to_pylist()], pa.string())


def _text_or_hex(value: bytes) -> str:
    """Each value is judged alone, so that a card is spelled the same whichever rows are beside it."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex().upper()
