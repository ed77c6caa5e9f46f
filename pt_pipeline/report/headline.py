"""The answer that the report opens with, and how far it can be trusted."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.report.sections.segments import large_segments
from pt_pipeline.report.style import Row, counted
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.chains import COMPLETE_WORKING_DAYS


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Headline:
    answer: str
    explanation: str
    tiles: list[Tile]
    cautions: list[str]


def headline_of(db: DuckDBPyConnection, privacy: PrivacySettings) -> Headline:
    completeness, cautions = _completeness(db), _cautions(db)
    adults = next(iter(db.table("commuter_share").to_dicts()), None)
    if not adults or adults["share"] is None:
        reason = adults["note"] if adults else "There are no fare records for a complete day."
        answer = "This month's data cannot say who commutes"
    elif min(adults["commuters"], adults["classified"] - adults["commuters"]) < privacy.min_group_riders:
        reason = f"The commuters, or the other adults, number fewer than {privacy.min_group_riders}."
        answer = "Too few riders to show a commuter share"
    else:
        answer = f"{adults['commuters']:,} adult cards belong to commuters"
        explanation = _explanation(adults)
        tiles = [
            _working_day(adults, "card"),
            _working_day(adults, "journey"),
            _method(db, adults),
            completeness,
        ]
        return Headline(answer, explanation, tiles, cautions)
    return Headline(answer, reason, [*_volume(db, privacy), completeness], cautions)


def _explanation(adults: Row) -> str:
    interval = "The 95% interval is {commuters_low:,} to {commuters_high:,}. "
    among = (
        "They are {share:.1%} of the {classified:,} adult cards classified, a share that falls with a "
        "longer window, as more occasional cards appear. Their shares of the adult cards and journeys of an "
        "average working day do not. {note}"
    )
    return (interval * (adults["commuters_low"] is not None) + among).format(**adults)


def _working_day(adults: Row, unit: str) -> Tile:
    share, low, high = (adults[f"working_day_{unit}_share{end}"] for end in ("", "_low", "_high"))
    interval = "A rule gives no interval" if low is None else f"95% interval: {low:.1%} to {high:.1%}"
    return Tile(f"Share of working-day {unit}s", "None seen" if share is None else f"{share:.1%}", interval)


def _method(db: DuckDBPyConnection, adults: Row) -> Tile:
    if adults["is_borrowed"]:
        return Tile("Classified by", "Borrowed model", "Not tested against a survey here")
    accuracy = scalar(db, "select max(accuracy) from model_scores where is_served")
    return Tile(
        "Classified by",
        "Neural network" if adults["method"] == "model" else "A stated rule",
        "Not tested against a survey" if accuracy is None else f"{accuracy:.0%} right on unseen answers",
    )


def _volume(db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Tile]:
    segments = large_segments(db, privacy)
    if not segments:
        return []
    cards, journeys = (sum(segment[measure] for segment in segments) for measure in ("riders", "journeys"))
    return [
        Tile("Cards", f"{cards:,}", "of every type"),
        Tile("Journeys", f"{journeys:,}", "by card holders, on complete days"),
    ]


def _completeness(db: DuckDBPyConnection) -> Tile:
    [(complete, working, days)] = db.sql(f"""
        select count(*) filter (status = 'complete'), {COMPLETE_WORKING_DAYS}, count(*)
        from service_days where status <> 'no_service'
    """).fetchall()
    return Tile("Complete days", f"{complete} of {days}", f"including {counted(working, 'working day')}")


def _cautions(db: DuckDBPyConnection) -> list[str]:
    failed_days = scalar(db, "select count(distinct service_date) from failed_days")
    failed_checks = scalar(db, "select count(distinct (table_name, rule)) from failed_checks")
    [(first, last, is_partial)] = db.sql("""
        select
            min(service_date) filter (status = 'complete') as first_day,
            max(service_date) filter (status = 'complete') as last_day,
            first_day > min(service_date) or last_day < max(service_date)
        from service_days where status <> 'no_service'
    """).fetchall()
    drifted = scalar(db, "select count(*) from feature_drift where has_drifted")
    cautions = {
        "Riders now travel differently from those whom the model learnt from, so trust it less.": drifted,
        f"This is a partial month: its complete days run from {first} to {last}.": is_partial,
        f"{counted(failed_days, 'day')} could not be built from the latest files.": failed_days,
        f"{counted(failed_checks, 'data check')} did not pass.": failed_checks,
    }
    return [caution for caution, applies in cautions.items() if applies]
