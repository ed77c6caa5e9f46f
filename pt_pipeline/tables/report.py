"""The monthly report, and the index of all months."""

from pt_pipeline.tables.schema import MONTH, Column, Table, count

_PAGE = [
    Column("path", "VARCHAR", "Where it is, within the project folder.", required=True),
    count("size_bytes", "Its size."),
    Column("headline", "VARCHAR", "The answer that it opens with.", required=True),
]
_FIGURES = {"Headline": "max(headline)", "Size in kB": "max(size_bytes) // 1000"}

REPORT = Table(
    "report",
    about="The month's report, as one HTML file.",
    group="results",
    period="month",
    row="the month's HTML report",
    key=("month",),
    columns=[MONTH, *_PAGE],
    figures=_FIGURES,
)

TRENDS = Table(
    "trends",
    about="The figures that are followed from month to month, with their errors.",
    group="results",
    period="month",
    row="a figure of the city or of a zone, as a report may show it. Small groups are hidden",
    key=("measure", "zone"),
    columns=[
        MONTH,
        Column(
            "measure",
            "VARCHAR",
            "`journeys` are those of the average working day, and `commute_minutes` is a mean.",
            required=True,
            values=("journeys", "commuters", "commute_minutes", "hybrid_share"),
        ),
        Column("zone", "VARCHAR", "Where the journeys begin, or the commuters live; empty for the city."),
        Column("zone_name", "VARCHAR", "That zone's name."),
        Column("value", "DOUBLE", "The figure; empty for a count of too few riders, or of none.", low=0),
        Column("rider_error", "DOUBLE", "Its standard error, if its riders were drawn afresh.", low=0),
        Column("day_error", "DOUBLE", "For journeys, that from the swings between days.", low=0),
        Column("model_error", "DOUBLE", "For commuters, that from the model's interval.", low=0),
        Column(
            "basis",
            "VARCHAR",
            "What it rests on. Only months with the same basis compare. Empty with too few complete days.",
            values=("fares", "counts", "rule", "model"),
        ),
    ],
    figures={"Zones shown": "count(distinct zone) filter (value is not null)"},
)

REPORT_INDEX = Table(
    "report_index",
    about="The trend by month and district, as one HTML file that links to every report.",
    group="results",
    period="whole",
    row="the HTML index",
    columns=_PAGE,
    figures=_FIGURES,
)
