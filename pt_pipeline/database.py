"""DuckDB connections, and the way that SQL files and values reach them."""

import functools
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.geometry import METRES_PER_DEGREE

DUCKDB_MEMORY_SHARE = 0.8  # of the machine, when it is given no limit
GATED_MODES = ("metro", "rail")
MACROS = f"""
create temp macro metres_between(lat1, lon1, lat2, lon2) as
    {METRES_PER_DEGREE}
    * sqrt(pow(lat2 - lat1, 2) + pow((lon2 - lon1) * cos(radians((lat1 + lat2) / 2)), 2));
create temp macro minutes_between(earlier, later) as (epoch_us(later) - epoch_us(earlier)) / 6e7;
-- The coarsest step to which both times may have been cut.
create temp macro rounding_s(a, b) as
    if(second(a) + second(b) = 0, 60 * gcd(gcd(minute(a), minute(b)), 60), 0);
create temp macro is_gated(mode) as mode in {GATED_MODES};
"""


def connect(
    memory_mb: int | None = None, threads: int | None = None, spill: Path | None = None
) -> DuckDBPyConnection:
    """An in-memory connection that downloads nothing and keeps no row order unless a query asks for one."""
    _allow_many_open_files()
    threads = threads or machine().cores
    limits = {"memory_limit": memory_mb and f"{memory_mb}MB", "threads": threads, "temp_directory": spill}
    db = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "preserve_insertion_order": False,
            "enable_external_file_cache": False,
            **{name: str(value) for name, value in limits.items() if value},
        }
    )
    return prepare(db)


def prepare(db: DuckDBPyConnection) -> DuckDBPyConnection:
    """Give a new connection or cursor the macros that every query may use."""
    return db.execute("set enable_progress_bar = false;" + MACROS)


def _allow_many_open_files() -> None:
    """A query holds all of a table's files open, and a few years of days pass Unix's usual limit."""
    with suppress(ImportError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_240)), hard))


class Machine(NamedTuple):
    cores: int
    memory_mb: int


@functools.cache
def machine() -> Machine:
    """What this process may use. DuckDB's defaults follow a container's quotas, but not its set of cores."""
    with duckdb.connect() as db:
        cores, memory_mb = setting(db, "threads"), int(_memory_limit(db) / DUCKDB_MEMORY_SHARE / 1e6)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores
    return Machine(min(cores, allowed), memory_mb)


def run_sql(db: DuckDBPyConnection, path: Path, **variables: object) -> DuckDBPyRelation:
    """The query in a `.sql` file, which reads each of `variables` with `getvariable('name')`."""
    for name, value in variables.items():
        db.execute(f"set variable {name} = ?", [value])
    return db.sql(path.read_text(encoding="utf-8"))


def scalar(db: DuckDBPyConnection, query: str, *parameters: object):  # type: ignore[no-untyped-def]
    """The single value that a query returns, in whichever Python type DuckDB gives it."""
    [(value,)] = db.execute(query, parameters).fetchall()
    return value


def literal(text: object) -> str:
    """`text` as an SQL string, for the places where DuckDB takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    """`name` as an SQL column or table name."""
    return '"' + name.replace('"', '""') + '"'


def setting(db: DuckDBPyConnection, name: str):  # type: ignore[no-untyped-def]
    return scalar(db, "select current_setting(?)", name)


def spill_folder(db: DuckDBPyConnection) -> Path | None:
    """Where the connection's working files go, if it was given a place."""
    folder = Path(setting(db, "temp_directory"))
    return folder if folder.is_dir() else None


def parts_to_fit(db: DuckDBPyConnection, table: str, bytes_per_row: int) -> int:
    """Into how many parts `table` must be cut for each to be within the connection's memory limit."""
    return 1 + bytes_per_row * scalar(db, f"select count(*) from {table}") // _memory_limit(db)


def _memory_limit(db: DuckDBPyConnection) -> int:
    return scalar(db, "select parse_formatted_bytes(current_setting('memory_limit'))")
