"""What a run ends with: the rows, each month's answer, where the results are, and any problems."""

import textwrap
from datetime import date
from typing import Any

from duckdb import DuckDBPyConnection

from pt_pipeline.cli.problems import show_problems
from pt_pipeline.cli.terminal import console, say, short_path
from pt_pipeline.database import connect
from pt_pipeline.folders import SOURCES
from pt_pipeline.orchestration.plan.pipeline import WRITERS
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.orchestration.plan.task import Task
from pt_pipeline.store.views import select_partitions
from pt_pipeline.store.warehouse import WAREHOUSE_FILE
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS
from pt_pipeline.tables.graph import DESTINATION_SHARES, SOURCES_IN_BRIEF
from pt_pipeline.tables.raw import ROW_LEDGER
from pt_pipeline.tables.report import REPORT
from pt_pipeline.tables.results import COMMUTER_SHARE, RIDER_SEGMENTS

MONTHS_SHOWN = 3
WITHOUT = {
    "afc": "No fare records: put files in landing/afc.",
    "gps": "No GPS, so bus stops and times are not calibrated.",
    "network": "No stop list, so stops have a position only if the fares give one.",
    "survey": "No survey, so no model is trained.",
}


def show_summary(planner: Planner) -> int:
    """Print the summary, and return the exit status."""
    project = planner.project
    months = list(planner.wanted_tasks([WRITERS[COMMUTER_SHARE]]))
    if project.settings.simulated:
        say("\nA simulated city: every rider is made up.", "italic")
    with connect() as db:
        _show("Rows", _row_lines(db, planner))
        for month in months[-MONTHS_SHOWN:]:
            _show(f"{month.partition:%B %Y}", _month_lines(db, planner, month))
    say()
    if len(months) > MONTHS_SHOWN:
        say(f"The {len(months) - MONTHS_SHOWN} earlier months are in commuter_share and in reports/.")
    if planner.deliveries.days() and not months:
        say(_outside_dates(planner), "yellow")
    say(f"Tables: {short_path(project.root / WAREHOUSE_FILE)}")
    has_failed = show_problems(planner)
    if unfinished := [str(task) for task in planner.wanted_tasks() if planner.state(task) == "stale"]:
        say(f"Still stale: {', '.join(unfinished[:3])}. Are files still arriving? Run again.", "red")
    return int(has_failed or bool(unfinished))


def _show(title: str, lines: dict[str, str]) -> None:
    say(f"\n{title}", "bold")
    for label, text in lines.items():
        wrapped = textwrap.wrap(text, console.width - 13, break_long_words=False, break_on_hyphens=False)
        say(f"  {label:11}" + f"\n{'':13}".join(wrapped))


def _row_lines(db: DuckDBPyConnection, planner: Planner) -> dict[str, str]:
    ledger = db.sql(f"""
        select source, outcome, sum(rows) as total
        from ({select_partitions(planner.project.store, ROW_LEDGER, [None])})
        group by source, outcome order by outcome <> 'kept', total desc, outcome
    """).fetchall()
    lines = dict(WITHOUT)
    for source in SOURCES:
        if outcomes := {outcome: rows for folder, outcome, rows in ledger if folder == source}:
            lines[source] = f"{sum(outcomes.values()):,} read: {_counts(outcomes)}"
    return lines


def _month_lines(db: DuckDBPyConnection, planner: Planner, month: Task) -> dict[str, str]:
    store = planner.project.store
    days, segments, shares, destinations = (
        db.sql(select_partitions(store, table, [month.partition]))
        for table in (SERVICE_DAYS, RIDER_SEGMENTS, COMMUTER_SHARE, DESTINATION_SHARES)
    )
    stamps = (planner.stamp(TRAVEL_CHAINS, day) for day in planner.partitions("day", within=month))
    by_segment = dict(segments.aggregate("segment, count(*) as n").order("n desc, segment").fetchall())
    lines = {
        "Days": _counts(dict(days.aggregate("status, count(*) as n").order("n desc, status").fetchall())),
        "Chains": f"{sum(stamp.rows for stamp in stamps if stamp):,}",
        "Ends": _destinations(dict(destinations.select("destination_source, share").fetchall())),
        "Cards": f"{sum(by_segment.values()):,}: {_counts(by_segment)}",
    }
    if month in planner.closed:
        del lines["Chains"]
        lines["Cards"] = "The month is closed, so it has totals and no riders' rows."
    for adults in shares.to_arrow_table().to_pylist():
        lines["Commuters"] = _count(adults)
    if (report := Task(WRITERS[REPORT], month.partition).file) and (store.root / report).exists():
        lines["Report"] = short_path(store.root / report)
    return lines


def _destinations(shares: dict[str, float]) -> str:
    parts = (
        f"{sum(shares.get(one, 0) for one in sources):.1%} {kind}"
        for kind, sources in SOURCES_IN_BRIEF.items()
    )
    return f"Journeys' destinations are {', '.join(parts)}." if shares else "No journey is on a complete day."


def _count(adults: dict[str, Any]) -> str:
    clauses = {
        "share": "{commuters:,} adult cards.",
        "commuters_low": "The 95% interval is {commuters_low:,} to {commuters_high:,}.",
        "working_day_card_share": "On an average working day they are {working_day_card_share:.1%} of adult "
        "cards, and make {working_day_journey_share:.1%} of adult journeys.",
        "journey_share": "They are {share:.1%} of all the adult cards classified.",
        "note": "{note}",
    }
    return " ".join(text for needs, text in clauses.items() if adults[needs] is not None).format(**adults)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _outside_dates(planner: Planner) -> str:
    days: set[date] = planner.deliveries.days()
    return (
        f"Nothing was built: the records run from {min(days)} to {max(days)}. "
        "Check start_date and end_date in pipeline.toml, and --from and --to."
    )
