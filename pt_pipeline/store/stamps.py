"""What a partition records about itself, in its table comment."""

import contextlib
import json
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from pt_pipeline.database import connect, identifier, literal, scalar
from pt_pipeline.quality import Finding
from pt_pipeline.tables.schema import Table

COPY = "stamp.json"


class Span(BaseModel):
    """The rows of a table that hold for the same dates (ISO text, empty for no limit), as a digest."""

    first: str | None
    last: str | None
    digest: str


class Stamp(BaseModel):
    fingerprint: str
    """Of the inputs and settings that the partition was built from."""
    rows: int
    warnings: list[Finding]
    spans: list[Span]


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


def read_stamp(path: Path) -> Stamp | None:
    """The stamp of the partition at `path`, or None if there is no readable partition.

    Opening a year of DuckDB files takes seconds, so each stamp is copied to a small file beside its own.
    """
    try:
        version = file_version(path)
    except FileNotFoundError:
        return None
    with contextlib.suppress(OSError, ValueError):
        copied_version, copied = json.loads(path.with_name(COPY).read_bytes())
        if copied_version == version:
            return Stamp.model_validate(copied)
    try:
        with connect(threads=1) as db:
            db.execute(f"attach {literal(path)} as stamped (read_only)")
            comment = scalar(db, "select comment from duckdb_tables()")
    except duckdb.IOException:
        return None
    stamp = Stamp.model_validate_json(comment)
    copy_stamp(path, version, stamp)
    return stamp


def file_version(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_ino, status.st_size, status.st_mtime_ns]


def copy_stamp(path: Path, version: list[int], stamp: Stamp) -> None:
    with contextlib.suppress(OSError):
        path.with_name(COPY).write_text(json.dumps([version, stamp.model_dump()]))
