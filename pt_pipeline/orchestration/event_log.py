"""Dagster's SQLite event log, without the cost that would be most of a small day's."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlPollingEventWatcher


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
