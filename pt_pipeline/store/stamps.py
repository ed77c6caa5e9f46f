"""What is known of a stored partition, in a small file beside it."""

from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection
from pydantic import BaseModel, Field

from pt_pipeline.database import identifier
from pt_pipeline.disk import checksum, read_record, signature, write_record
from pt_pipeline.quality.findings import Finding
from pt_pipeline.tables.schema import Table


class Span(BaseModel):
    """The rows of a table that hold for the same dates (ISO text, empty for no limit), as a digest."""

    first: str | None
    last: str | None
    digest: str


class Stamp(BaseModel):
    fingerprint: str
    """Of the code, settings and inputs that the partition was built from."""
    version: str = ""
    """Of the step's code and settings."""
    content: str = ""
    """Of its rows. What reads the partition is rebuilt only if this changes."""
    rows: int = 0
    figures: dict[str, int | float | str] = Field(default_factory=dict)
    findings: list[Finding] = Field(default_factory=list)
    spans: list[Span] = Field(default_factory=list)
    checksum: str = ""
    signature: str | None = None
    """The file's size and times when it last had that checksum."""


def digest_spans(db: DuckDBPyConnection, table: Table) -> list[Span]:
    """A table without dates of its own is one span.

    Another DuckDB may hash rows differently, which at worst rebuilds what reads them.
    """
    dates = table.span or ("null", "null")
    content = ", ".join(identifier(column.name) for column in table.columns if column.name not in dates)
    spans = db.sql(f"""
        select {dates[0]}::varchar, {dates[1]}::varchar, sum(hash(hash({content})))::varchar
        from {table.name} group by all order by all
    """)
    return [Span(first=first, last=last, digest=digest or "") for first, last, digest in spans.fetchall()]


def stamp_file(path: Path) -> Path:
    return path.with_suffix(".json")


def write_stamp(path: Path, stamp: Stamp, has_lock: bool = True) -> None:
    """Record that the file at `path` has the stamp's checksum."""
    write_record(
        stamp_file(path), stamp.model_copy(update={"signature": signature(path)}).model_dump_json(), has_lock
    )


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
            write_stamp(path, stamp, has_lock=False)
    return stamp
