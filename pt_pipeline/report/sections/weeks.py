"""On how many days, and on which, commuters travel to work."""

from duckdb import DuckDBPyConnection

from pt_pipeline.database import scalar
from pt_pipeline.report.blocks import Cell, Listing
from pt_pipeline.report.groups import percentage
from pt_pipeline.report.style import Row, words
from pt_pipeline.report.zone_figures import safe_patterns
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.service import PATTERNS, WEEKDAYS


def patterns(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    shown = safe_patterns(db, privacy)
    if not any(shown.values()):
        return None
    everyone = scalar(db, "select commuters from zone_commuting where scope = 'city'")
    kinds = [(Cell(words(name), f"Those {PATTERNS[name]}"), commuters) for name, commuters in shown.items()]
    kinds.append((Cell("The rest", "Kinds too small to show apart"), everyone - sum(shown.values())))
    return Listing(
        f"{shown['hybrid'] / everyone:.0%} of commuters have a hybrid week"
        if "hybrid" in shown
        else "Kinds of week",
        "Fares cannot tell working from home from part-time work, or from driving on the other days.",
        [
            {
                "Week": kind,
                "Commuters": commuters,
                "Share": Cell(f"{commuters / everyone:.0%}", bar=commuters / everyone),
            }
            for kind, commuters in kinds
            if commuters
        ],
        {"Commuters": ","},
    )


def weekdays(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    shown = safe_patterns(db, privacy)
    days = ", ".join(f"{{commuting: round(sum({day}), 6), seen: count({day})}} as {day}" for day in WEEKDAYS)
    kinds = db.sql(f"""
        select pattern, {days}
        from commutes where pattern in ('full_week', 'hybrid') group by pattern order by pattern
    """).to_dicts()
    columns = {
        words(kind["pattern"]): cells
        for kind in kinds
        if kind["pattern"] in shown and any(cells := [_cell(kind[day], privacy) for day in WEEKDAYS])
    }
    if not columns:
        return None
    return Listing(
        "Who comes in on each day",
        "The share of each kind who commute on that day of a usual week, without holidays and leave.",
        [
            {"Day": day.title()} | {kind: cells[number] for kind, cells in columns.items()}
            for number, day in enumerate(WEEKDAYS)
        ],
    )


def _cell(day: Row, privacy: PrivacySettings) -> Cell | None:
    if not day["seen"] or not (text := percentage(day["commuting"], day["seen"], privacy)):
        return None
    # A bar's length must say no more than its text.
    return Cell(text, bar=0 if text.startswith("under") else int(text.removeprefix("over ")[:-1]) / 100)
