"""Dagster's SQLite storage, in a folder of any name, and without the cost of most of a small day."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlPollingEventWatcher
from dagster._core.storage.event_log.sqlite import consolidated_sqlite_event_log
from dagster._core.storage.runs.sqlite import SqliteRunStorage, sqlite_run_storage
from dagster._core.storage.schedules.sqlite import SqliteScheduleStorage, sqlite_schedule_storage

__all__ = ["EventLog", "SqliteRunStorage", "SqliteScheduleStorage"]


def _url(base_dir: str, db_name: str) -> str:
    return sqlalchemy.URL.create("sqlite", database=str(Path(base_dir, f"{db_name}.db"))).render_as_string()


# Dagster puts the path into a URL as it is, where `?` and `%20` have other meanings.
for _module in (consolidated_sqlite_event_log, sqlite_run_storage, sqlite_schedule_storage):
    vars(_module)["create_db_conn_string"] = _url


class EventLog(ConsolidatedSqliteEventLogStorage):
    """Dagster's own reopens the database, and compiles its SQL afresh, several times for each event."""

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        return sqlalchemy.create_engine(self._conn_string, max_overflow=-1, connect_args={"timeout": 60})

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            # A power cut may cost the last few events. What is stale never depends on them.
            connection.exec_driver_sql("pragma synchronous = normal")
            yield connection

    # The UI follows a run by polling, as it does with Postgres: a file that stays open shows no changes.

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        return SqlPollingEventWatcher(self)

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()
