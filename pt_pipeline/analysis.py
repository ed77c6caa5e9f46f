"""The whole pipeline on DataFrames: the same steps and checks, with no project and no store."""

import re
import secrets
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection
from pandas import DataFrame, IntervalDtype, PeriodDtype
from pandas.arrays import ArrowExtensionArray

from pt_pipeline.database import connect, literal, machine, prepare, scalar
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.key import KEY_FILE
from pt_pipeline.ingest.parse.cards import rider_ids
from pt_pipeline.ingest.parse.mapping import plain
from pt_pipeline.orchestration.plan.pipeline import RECEIVING, STEPS
from pt_pipeline.orchestration.plan.step import Reading, Step
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.periods import month_before, month_of
from pt_pipeline.quality import check_rules
from pt_pipeline.quality.findings import Finding
from pt_pipeline.settings import Settings, check_settings
from pt_pipeline.store.files import conform
from pt_pipeline.store.partitions import Store
from pt_pipeline.store.views import select_overlapping
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.problems import FAILED_DAYS

FOLDERS = {"stops": "network", "route_stops": "network"}
EARLIEST = date(1900, 1, 1)
SURVEYED_MONTHS = "(select date_trunc('month', survey_date) from memory.main.survey)"
KEY = secrets.token_hex(16)
"""One for the process, so that two calls give a card the same rider id."""


def analyse(
    afc: DataFrame,
    *,
    settings: Mapping[str, Any],
    gps: DataFrame | None = None,
    stops: DataFrame | None = None,
    route_stops: DataFrame | None = None,
    survey: DataFrame | None = None,
    counts: DataFrame | None = None,
) -> DuckDBPyConnection:
    """Build every table, in memory, from DataFrames with the columns that landed files would have.

    `settings` is pipeline.toml as a dict, in which only `timezone` is required. Input that cannot be read,
    or that fails a blocking check, raises `DataError`. Each other check that fails gives a warning.
    """
    given = {
        "afc": afc,
        "gps": gps,
        "stops": stops,
        "route_stops": route_stops,
        "survey": survey,
        "counts": counts,
    }
    frames = {name: _plain(name, frame) for name, frame in given.items() if frame is not None}
    checked = check_settings({"start_date": EARLIEST, **settings}, Path.cwd(), "settings")
    with TemporaryDirectory() as folder:
        analysis = _Analysis(Path(folder), checked)
        analysis.receive(frames)
        for step in STEPS:
            if step is not RECEIVING and not step.file:
                analysis.build(step)
    for message in analysis.warnings.values():
        warnings.warn(message, stacklevel=2)
    _list_cards(analysis.db, frames["afc"], checked)
    return analysis.db.execute("drop table failed_days; set preserve_insertion_order = true")


class _Analysis:
    """Every table in one database in memory. Only the input is on disk, in `folder`."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        (folder / KEY_FILE).write_text(KEY)
        Store(folder).create()
        self.deliveries = Deliveries(folder, settings)
        self.warnings: dict[tuple[str, str], str] = {}
        self.days: list[date] = []
        self.db = connect(spill=folder).execute("set max_temp_directory_size = '0B'")
        for table in (*TABLES.values(), FAILED_DAYS):
            self.db.execute(f"create table {table.name} ({table.definition})")

    def receive(self, frames: dict[str, DataFrame]) -> None:
        root, settings = self.deliveries.store.root, self.deliveries.settings
        for name, frame in frames.items():
            path = root / "landing" / FOLDERS.get(name, name) / f"{name}.parquet"
            path.parent.mkdir(parents=True, exist_ok=True)
            if not frame.empty:
                self.db.from_df(frame).to_parquet(str(path))
        self.build(RECEIVING)
        if failures := self.deliveries.failures():
            raise DataError(_in_callers_terms("\n".join(failures)))
        self.days = sorted(d for d in self.deliveries.days() if settings.start_date <= d <= settings.last_day)
        if not self.days:
            raise DataError("afc has no ride between start_date and end_date, or today.")
        # No more is to come, so the newest day is not late.
        self.deliveries.settings = settings.model_copy(
            update={"end_date": settings.end_date or self.days[-1]}
        )

    def build(self, step: Step) -> None:
        """Every partition of a step. Small days are quicker side by side than each on all the cores."""
        starts = self.days if step.period == "day" else sorted(set(map(month_of, self.days)))
        tasks = [Task(step, None)] if step.period == "whole" else [Task(step, start) for start in starts]
        cores = self.deliveries.settings.resources.threads or machine().cores
        workers = min(cores, len(tasks)) if step.period == "day" else 1
        self.db.execute(f"set threads = {cores // workers}")
        with ThreadPoolExecutor(workers) as pool:
            for task, findings in zip(tasks, pool.map(self._run, tasks), strict=True):
                for name, finding in findings:
                    message = _in_callers_terms(f"{name}{task.when}: {finding.message}")
                    if finding.check == "blocking":
                        pool.shutdown(cancel_futures=True)
                        raise DataError(message)
                    self.warnings.setdefault((name, finding.rule), message)

    def _run(self, task: Task) -> list[tuple[str, Finding]]:
        step = task.step
        with self._cursor(task, step.reads) as db:
            db.execute(f'create schema "{task.name}"; use "{task.name}"')  # for the step's working tables
            offered = {"db": db, "deliveries": self.deliveries, step.period: task.partition}
            for table, rows in step.run(**offered, **step.settings(self.deliveries.settings)).items():
                conform(db, table, rows, task.partition).insert_into(f"memory.main.{table.name}")
        with self._cursor(task, [*step.reads, *map(Reading, step.writes)]) as db:
            db.execute(f'drop schema "{task.name}" cascade')
            return [
                (table.name, finding)
                for table in step.writes
                for finding in check_rules(db, table, scalar(db, f"select count(*) from {table.name}"))
            ]

    def _cursor(self, task: Task, readings: Iterable[Reading]) -> DuckDBPyConnection:
        db = prepare(self.db.cursor())
        for reading in readings:
            db.execute(f"create temp view {reading.view} as {_select(task, reading)}")
        return db


def _plain(name: str, frame: object) -> DataFrame:
    """An index that has a name becomes a column, and the types that only pandas knows become text."""
    if not isinstance(frame, DataFrame):
        raise TypeError(f"{name} must be a pandas DataFrame, not {type(frame).__name__}.")
    odd = (column for column, kind in frame.dtypes.items() if isinstance(kind, PeriodDtype | IntervalDtype))
    has_names = bool(set(frame.index.names) - {None, *frame.columns})
    return frame.astype(dict.fromkeys(odd, "str")).reset_index(drop=not has_names)


def _select(task: Task, reading: Reading) -> str:
    """The rows of a table that a task sees."""
    table, rows = reading.table, f"from memory.main.{reading.table.name}"
    if reading.which == "surveyed":
        return f"{rows} where date_trunc('month', {table.partition_column}) in {SURVEYED_MONTHS}"
    if task.partition is None:
        return rows
    if table.partition_column is None:
        return select_overlapping(rows, table, *task.dates) if table.span else rows
    first, last = (
        Task(task.step, month_before(task.partition)) if reading.which == "previous" else task
    ).dates
    return f"{rows} where {table.partition_column} between {literal(first)} and {literal(last)}"


def _list_cards(db: DuckDBPyConnection, afc: DataFrame, settings: Settings) -> None:
    """The table `cards`, by which results are joined to the caller's own rows."""
    column = {plain(str(name)): name for name in afc}.get(plain("card_id"))
    if column is not None:
        cards = DataFrame({"card_id": afc[column].dropna().unique()})
        ids = rider_ids(db, KEY, list(map(str, cards["card_id"])), settings.operators)
        # Through Arrow, since pandas may round such large numbers by way of floats.
        db.from_df(cards.assign(rider_id=ArrowExtensionArray(pa.array(ids, pa.uint64())))).create("cards")


def _in_callers_terms(message: str) -> str:
    return re.sub(r"(?:landing/\w+/)?(\w+)\.parquet", r"\1", message).replace("pipeline.toml", "settings")
