"""`reports/index.html`. It reads only monthly totals, which are kept when a month's riders are removed."""

import math
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from pathlib import Path

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Block, Cell, Figure, Listing
from pt_pipeline.report.headline import Headline, Tile
from pt_pipeline.report.style import BLUE, Row, counted, place_name
from pt_pipeline.report.theme import HALF, plot, sized
from pt_pipeline.report.trends.changes import Change, Key, Month, changes_between
from pt_pipeline.report.writing import write_page
from pt_pipeline.settings.operations import PrivacySettings

MONTHS_BACK, LATEST_MONTHS = 13, 6
"""Districts are shown a year ago, and in the latest months."""
LARGEST_DISTRICTS, CHANGED_DISTRICTS = 12, 25
MONTHS_FOR_A_CHART = 3
MARKS = "▲ and ▼ mark a change from the month before that is beyond noise."


@dataclass(frozen=True)
class Measure:
    name: str
    by_district: str
    format: str
    step: str
    """The format of a change, in which a share is in points."""
    scale: int = 1


MEASURES = {
    "journeys": Measure("Journeys on a working day", "By where they begin.", ",.0f", "{:,.0f}"),
    "commuters": Measure("Commuters", "By where they live.", ",.0f", "{:,.0f}"),
    "commute_minutes": Measure("Mean minutes to work", "By where commuters live.", ".1f", "{:.1f}"),
    "hybrid_share": Measure("Hybrid share", "Of the commuters who live there.", ".1%", "{:.1f} pt", 100),
}


class History:
    """Every month's figures, and their changes from the month that is listed before."""

    def __init__(self, db: DuckDBPyConnection, privacy: PrivacySettings) -> None:
        self.paths = dict(db.sql("select month, path from report order by month").fetchall())
        self.months, self._least = list(self.paths), privacy.min_group_riders
        self.figures: dict[date, Month] = {month: {} for month in self.months}
        recent = self.months[-MONTHS_BACK - 1 :] or [date.max]
        rows = db.sql(f"""
            from trends semi join report using (month) where zone is null or month >= '{recent[0]}'
            order by month, measure, zone
        """)
        for row in rows.to_dicts():
            self.figures[row["month"]][row["measure"], row["zone"]] = row
        turnover = db.sql("""
            select month, sum(riders * (segment <> previous_segment)::int)
                / sum(riders * (1 + (segment = previous_segment)::int))
            from segment_movement where 'commuter' in (segment, previous_segment) group by month
        """)
        self._turnover = dict(turnover.fetchall())
        self.changes: dict[date, dict[Key, Change]] = {month: {} for month in self.months[:1]} | {
            after: self.between(before, after) for before, after in pairwise(self.months)
        }

    def between(self, before: date, after: date) -> dict[Key, Change]:
        turnover = sum(self._turnover.get(month, 1) for month in self.months if before < month <= after)
        return changes_between(self.figures[before], self.figures[after], turnover, self._least)

    def value(self, month: date, measure: str, zone: str | None = None) -> float | None:
        return self.figures[month].get((measure, zone), {}).get("value")

    def cell(self, month: date, measure: str, zone: str | None = None) -> Cell:
        value, change = self.value(month, measure, zone), self.changes[month].get((measure, zone))
        mark = "▼▲"[change.difference > 0] + "\u00a0" if change and change.is_real else ""
        text = "–" if value is None else format(value, MEASURES[measure].format)
        return Cell(mark + text, is_strong=bool(mark))


def write_index(db: DuckDBPyConnection, privacy: PrivacySettings, simulated: bool, out: Path) -> str:
    """Write the page to `out`, and return the answer that it opens with."""
    history = History(db, privacy)
    headline, months = _headline(history), history.months
    by_month: list[Block | None] = [_months(db, history), *(_chart(history, name) for name in MEASURES)]
    write_page(
        "index.html",
        out,
        privacy,
        period=" to ".join(dict.fromkeys(f"{month:%B %Y}" for month in months[:1] + months[-1:]))
        or "no month",
        simulated=simulated,
        headline=replace(headline, explanation=f"{headline.explanation} {_borrowing(db)}".strip()),
        sections={"By month": list(filter(None, by_month)), "By district": _districts(history)},
    )
    return headline.answer


def _headline(history: History) -> Headline:
    if not history.months:
        return Headline("There is no monthly report yet", "Fare records go in landing/afc.", [], [])
    month = history.months[-1]
    changes = history.changes[month]
    tiles = [
        Tile(
            measure.name,
            format(value, measure.format),
            _verdict(changes.get((name, None)), measure) or f"in {month:%B}",
        )
        for name, measure in MEASURES.items()
        if (value := history.value(month, name)) is not None
    ]
    if len(history.months) == 1:
        return Headline(f"{month:%B %Y} is the only month so far", "Trends need a second.", tiles, [])
    span = f"from {history.months[-2]:%B} to {month:%B %Y}"
    if not changes:
        reason = "One of them has too few complete days, or their figures were made in different ways."
        return Headline(f"Nothing can be compared {span}", reason, tiles, [])
    real = [key for key, change in changes.items() if change.is_real]
    districts, changed = ({zone for _, zone in keys if zone} for keys in (changes, real))
    answer = f"Every change {span} is within noise"
    if real:
        answer = f"{counted(len(real), 'figure')} changed beyond noise {span}"
    explanation = (
        f"Of {counted(len(districts), 'district')} compared, {len(changed) or 'none'} changed by more than "
        "chance explains."
    )
    return Headline(answer, explanation * bool(districts), tiles, [])


def _borrowing(db: DuckDBPyConnection) -> str:
    borrowed = db.sql("select month from commuter_share where is_borrowed order by month").fetchall()
    months = ", ".join(f"{month:%B %Y}" for (month,) in borrowed)
    return months and f"A borrowed model, not tested against a survey here, classified {months}."


def _verdict(change: Change | None, measure: Measure) -> str | None:
    if not change:
        return None
    size, noise = (measure.step.format(measure.scale * n) for n in (abs(change.difference), change.noise))
    moved = (
        "No change"
        if size == measure.step.format(0)
        else f"{'Up' if change.difference > 0 else 'Down'} {size}"
    )
    return f"{moved}, {'beyond' if change.is_real else 'within'} noise (±{noise})"


def _months(db: DuckDBPyConnection, history: History) -> Listing | None:
    days = db.sql("""
        select month, format('{} of {}', count(*) filter (status = 'complete'), count(*))
        from service_days where status <> 'no_service' group by month
    """)
    complete = dict(days.fetchall())
    rows = []
    for month in reversed(history.months):
        row = {
            "Report": Cell(f"{month:%B %Y}", link=Path(history.paths[month]).name),
            "Complete days": complete.get(month),
        }
        for name, measure in MEASURES.items():
            cell, change = history.cell(month, name), history.changes[month].get((name, None))
            note = "not comparable" if not change else "beyond noise" if change.is_real else "within noise"
            has_note = month != history.months[0] and history.value(month, name) is not None
            row[measure.name] = Cell(cell.text, note if has_note else None, is_strong=cell.is_strong)
        rows.append(row)
    if not rows:
        return None
    caption = (
        "Each month opens its report. Under a figure is the verdict on its change from the month before."
    )
    return Listing("The whole city", caption, rows, dict.fromkeys(list(rows[0])[1:], ""), is_wide=True)


def _chart(history: History, name: str) -> Figure | None:
    measure = MEASURES[name]
    points = []
    for month in history.months:
        if (row := history.figures[month].get((name, None))) and row["basis"]:
            value = row["value"]
            margin = 1.96 * math.hypot(*(row[f"{source}_error"] or 0 for source in ("rider", "day", "model")))
            about = f"{month:%B %Y}: {value:{measure.format}}"
            points.append(
                {
                    "month": f"{month:%b %Y}",
                    "value": value,
                    "low": max(0, value - margin),
                    "high": value + margin,
                    "about": about,
                }
            )
    if len(points) < MONTHS_FOR_A_CHART:
        return None
    months = [f"{month:%b %Y}" for month in history.months]
    x = alt.X("month:O", title=None).scale(domain=months).axis(values=months[:: math.ceil(len(months) / 5)])
    base, y = (
        plot(points).encode(x),
        alt.Y("value:Q", title=None).axis(format="%" if measure.scale > 1 else ",~f"),
    )
    chart = alt.layer(
        base.mark_line(color=BLUE, aria=False).encode(y),
        base.mark_area(color=BLUE, opacity=0.15, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_circle(color=BLUE, size=50, opacity=1).encode(y="value:Q", description="about:N"),
    )
    return Figure(
        measure.name, "With its 95% range, in the months that have enough days.", sized(chart, HALF, 140)
    )


def _districts(history: History) -> list[Listing]:
    if not (months := history.months[-MONTHS_BACK:]):
        return []
    months = months[:1] + months[1:][-LATEST_MONTHS:]
    overall = history.between(months[0], months[-1]) if len(months) > 1 else {}
    listings = []
    for name, measure in MEASURES.items():
        shown = [row for month in months for row in history.figures[month].values() if row["measure"] == name]
        names = {row["zone"]: row["zone_name"] for row in shown if row["zone"] and row["value"] is not None}
        size = "journeys" if name == "journeys" else "commuters"
        zones = sorted(
            names, key=lambda zone: (-max(history.value(m, size, zone) or 0 for m in months), zone)
        )
        latest_first = [history.changes[months[-1]], overall, *(history.changes[m] for m in months[-2::-1])]
        changed = list(
            dict.fromkeys(
                zone
                for found in latest_first
                for zone in zones
                if (one := found.get((name, zone))) and one.is_real
            )
        )
        rows: list[Row] = [
            {"District": place_name(names[zone])}
            | {f"{month:%b %Y}": history.cell(month, name, zone) for month in months}
            | ({f"Since {months[0]:%B %Y}": _overall(overall.get((name, zone)), measure)} if overall else {})
            for zone in dict.fromkeys(changed[:CHANGED_DISTRICTS] + zones[:LARGEST_DISTRICTS])
        ]
        if rows:
            caption = f"{measure.by_district} Showing {len(rows)} of {counted(len(zones), 'district')}"
            if changed:
                caption += f": first those that changed, then the largest. {MARKS}"
            else:
                caption += ", the largest first." + " No change is beyond noise." * any(latest_first)
            numbers = dict.fromkeys(list(rows[0])[1:], "")
            listings.append(Listing(measure.name, caption, rows, numbers, is_wide=True))
    return listings


def _overall(change: Change | None, measure: Measure) -> Cell | None:
    if not change:
        return None
    size, noise = (measure.step.format(measure.scale * n) for n in (abs(change.difference), change.noise))
    sign = "−+"[change.difference > 0] * (size != measure.step.format(0))
    return Cell(
        sign + size, f"{'beyond' if change.is_real else 'within'} noise, ±{noise}", is_strong=change.is_real
    )
