"""What is known of a stored partition, in a small file beside it."""

from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from pt_pipeline.database import identifier
from pt_pipeline.disk import checksum, read_record, signature, write_record
from pt_pipeline.quality import Finding
from pt_pipeline.tables.schema import Table


class Span(BaseModel):
    """The rows of a table that hold for the same dates (ISO text, empty for no limit), as a digest."""

    first: str | None
    last: str | None
    digest: str


class Stamp(BaseModel):
    fingerprint: str
    """Of the inputs and settings that the partition was built from."""
    rows: int = 0
    warnings: list[Finding] = []
    spans: list[Span] = []
    checksum: str = ""
    signature: str | None = None
    """The file's size and times when it last had that checksum."""


def digest_spans(db: DuckDBPyConnection, table: Table) -> list[Span]:
    if table.span is None:
        return []
    first, last = table.span
    content = ", ".join(identifier(column.name) for column in table.columns if column.name not in table.span)
    spans = db.sql(f"""
        select {first}::varchar, {last}::varchar, sum(md5_number_lower(row({content})::varchar))::varchar
        from {table.name} group by all order by all
    """)
    return [Span(first=first, last=last, digest=digest) for first, last, digest in spans.fetchall()]


def stamp_file(path: Path) -> Path:
    return path.with_suffix(".json")


def write_stamp(path: Path, stamp: Stamp) -> None:
    """Record that the file at `path` has the stamp's checksum."""
    write_record(stamp_file(path), stamp.model_copy(update={"signature": signature(path)}).model_dump_json())


def read_stamp(path: Path, thorough: bool = False) -> Stamp | None:
    """The stamp of the partition at `path`, or None if either is missing or damaged.

    Unless `thorough`, the partition is read only if its size or times have changed.
    """
    record, found = read_record(stamp_file(path)), signature(path)
    if record is None or found is None:
        return None
    stamp = Stamp.model_validate_json(record)
    if (thorough or found != stamp.signature) and checksum(path) != stamp.checksum:
        return None
    if found != stamp.signature:
        with suppress(OSError):  # the project may be read-only
            write_stamp(path, stamp)
    return stamp
