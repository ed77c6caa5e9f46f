"""Journeys on each day of the month: the paper's figure 4."""

from collections import Counter
from itertools import groupby
from operator import itemgetter

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure
from pt_pipeline.report.groups import count_groups, few_riders, safe_to_show
from pt_pipeline.report.style import GREEN, GREY, MUTED, PINK, RED, SHADE, SKY, SLATE, Row, words
from pt_pipeline.report.theme import SHORT_NUMBERS, WIDE, colours, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

CARD_COLOURS = {"Adult": SLATE, "Student": GREEN, "Senior": PINK, "Staff": SKY, "Other": RED}
CARD_COLOURS |= {"The rest": GREY, "All cards": "#6f8499"}
HEIGHT = 260


def journeys_per_day(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    query = "select service_date, card_type, rider_id from travel_chains where is_travel"
    groups = count_groups(db, query, privacy)
    days = db.sql("""
        select service_date::varchar as date, strftime(service_date, '%a %-d') as day,
            is_working_day, holiday, status
        from service_days order by service_date
    """).to_dicts()
    by_date = {str(day): list(cards) for day, cards in groupby(groups, itemgetter("service_date"))}
    totals = [
        day | {"cards": cards, "rows": sum(card["rows"] for card in cards)}
        for day in days
        if (cards := by_date.get(day["date"]))
    ]

    def gives_away(some: list[Row]) -> bool:
        return few_riders(privacy)([card for day in some for card in day["cards"]])

    # Only complete days add up to totals that are shown elsewhere.
    complete = safe_to_show([day for day in totals if day["status"] == "complete"], gives_away, "rows")
    partial = [day for day in totals if day["status"] != "complete" and not gives_away([day])]
    apart = _types_apart([day["cards"] for day in complete], privacy)
    journeys = [
        *(bar for day in complete for bar in _stack(day, apart, opacity=1)),
        *(bar for day in partial for bar in _stack(day, [], opacity=0.4)),
    ]
    if not journeys:
        return None
    caption = "By card type. Days off are shaded."
    if len(complete) + len(partial) < len(totals):
        caption += " Days with too few riders have no bar."
    if partial:
        caption += " Pale bars are days with only part of their data, which count for no rider."
    if named := [f"{day['day']}: {day['holiday']}" for day in days if day["holiday"]]:
        caption += f" Holidays (◆) are {'; '.join(named)}."
    return Figure("Journeys per day", caption, sized(_calendar(days, journeys), WIDE, HEIGHT), is_wide=True)


def _types_apart(days: list[list[Row]], privacy: PrivacySettings) -> list[str]:
    """The card types that have enough riders on every day, and leave enough for the rest."""
    gives_away, cards = few_riders(privacy), [card for day in days for card in day]
    types = {card["card_type"] for card in cards} - {
        card["card_type"] for card in cards if gives_away([card])
    }
    apart = sorted(types, key=lambda name: (-sum(c["rows"] for c in cards if c["card_type"] == name), name))
    while any(gives_away([card for card in day if card["card_type"] not in apart]) for day in days):
        apart.pop()
    return apart


def _stack(day: Row, apart: list[str], opacity: float) -> list[Row]:
    journeys = Counter[str]()
    for card in day["cards"]:
        rest = "The rest" if apart else "All cards"
        journeys[words(card["card_type"]) if card["card_type"] in apart else rest] += card["rows"]
    return [
        {
            "day": day["day"],
            "card": card,
            "layer": list(CARD_COLOURS).index(card),
            "journeys": count,
            "opacity": opacity,
            "about": f"{day['day']}, {card.lower()}: {count:,} journeys",
        }
        for card, count in journeys.items()
    ]


def _calendar(days: list[Row], journeys: list[Row]) -> alt.LayerChart | alt.FacetChart:
    x = alt.X("day:O", title=None).scale(domain=[day["day"] for day in days], paddingInner=0, paddingOuter=0)
    x = x.axis(labelExpr="[slice(datum.value, 4), slice(datum.value, 0, 2)]")
    days_off = plot([day for day in days if not day["is_working_day"]]).mark_rect(color=SHADE, aria=False)
    holidays = plot([day for day in days if day["holiday"]]).mark_point(
        shape="diamond", filled=True, color=MUTED, size=90, opacity=1, y=-9
    )
    bars = plot(journeys).mark_bar(width=alt.RelativeBandSize(0.72))
    return alt.layer(
        days_off.encode(x),
        bars.encode(
            x,
            alt.Y("journeys:Q", title="Journeys").axis(labelExpr=SHORT_NUMBERS, tickMinStep=1),
            colours("card", CARD_COLOURS, journeys).legend(offset=22),
            alt.Opacity("opacity:Q").scale(None),
            order="layer:Q",
            description="about:N",
        ),
        holidays.encode(x, description="holiday:N"),
    )
