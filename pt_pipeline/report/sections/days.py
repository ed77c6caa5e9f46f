"""Journeys on each day of the month: the paper's figure 4."""

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Figure
from pt_pipeline.report.groups import count_large_groups
from pt_pipeline.report.style import GREEN, MUTED, PINK, RED, SHADE, SKY, SLATE, Row, words
from pt_pipeline.report.theme import SHORT_NUMBERS, WIDE, colours, plot, sized
from pt_pipeline.settings.operations import PrivacySettings

CARD_COLOURS = {"Adult": SLATE, "Student": GREEN, "Senior": PINK, "Staff": SKY, "Other": RED}
HEIGHT = 260


def journeys_per_day(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    groups = count_large_groups(
        db, "select service_date, card_type, rider_id from travel_chains where is_travel", privacy
    )
    if not groups:
        return None
    days = db.sql("""
        select strftime(service_date, '%a %-d') as day, is_working_day, holiday, status
        from service_days order by service_date
    """).to_dicts()
    partial = {day["day"] for day in days if day["status"] != "complete"}
    journeys = [
        {
            "day": (day := f"{group['service_date']:%a} {group['service_date'].day}"),
            "card": (card := words(group["card_type"])),
            "layer": list(CARD_COLOURS).index(card),
            "journeys": group["rows"],
            "opacity": 0.4 if day in partial else 1,
            "about": f"{day}, {card.lower()} cards: {group['rows']:,} journeys",
        }
        for group in groups
    ]
    caption = "By card type. Days off are shaded."
    if partial & {row["day"] for row in journeys}:
        caption += " Pale bars are days with only part of their data, which count for no rider."
    if named := [f"{day['day']}: {day['holiday']}" for day in days if day["holiday"]]:
        caption += f" Holidays (◆) are {'; '.join(named)}."
    return Figure("Journeys per day", caption, sized(_calendar(days, journeys), WIDE, HEIGHT), is_wide=True)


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
