"""What became of the delivered rows, how stops were restored, and what went wrong."""

from pathlib import Path

import altair as alt
from duckdb import DuckDBPyConnection

from pt_pipeline.database import run_sql
from pt_pipeline.report.blocks import Figure, Listing
from pt_pipeline.report.style import GREY, ORANGE, SKY, SLATE, Row, words
from pt_pipeline.report.theme import BAR_STEP, HALF, WIDE, colours, labelled_bars, plot, sized
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.graph import SOURCES_IN_BRIEF

HERE = Path(__file__).parent
SOURCE_NAMES = {"recorded": "Recorded", "gps": "From GPS", "inferred": "Inferred", "missing": "Missing"}
SOURCE_COLOURS = dict(zip(SOURCE_NAMES.values(), (SLATE, SKY, ORANGE, GREY), strict=True))
DESTINATION_COLOURS = {"recorded": SLATE, "inferred": ORANGE, "unknown": GREY}


def destinations(db: DuckDBPyConnection) -> list[Row]:
    """The parts of the bar at the top of the report."""
    shares = dict(db.sql("select destination_source, share from destination_shares").fetchall())
    parts = []
    for name, sources in SOURCES_IN_BRIEF.items() if shares else ():
        share = sum(shares.get(source, 0) for source in sources)
        text = f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"
        how = " by a tap or GPS" * (name == "recorded" and "gps" in shares)
        parts.append({"label": f"{text} {name}{how}", "share": share, "colour": DESTINATION_COLOURS[name]})
    return parts


def row_ledger(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    outcomes = run_sql(db, HERE / "row_outcomes.sql").to_dicts()
    if not outcomes:
        return None
    return Listing(
        "What became of every row",
        "All rows of the files that overlap this month. The table rejected_rows has the file and row of each "
        "that could not be used.",
        outcomes,
        {"Files": ",", "Rows": ",", "Share of source": ".2%"},
        is_wide=True,
    )


def stop_sources(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    rows = run_sql(db, HERE / "stop_sources.sql", min_group_riders=privacy.min_group_riders).to_dicts()
    if not rows:
        return None
    for row in rows:
        row["layer"] = list(SOURCE_NAMES).index(row["source"])
        row["name"], row["source"] = words(row["name"]), SOURCE_NAMES[row["source"]]
        row["about"] = "{source}: {share:.1%}".format(**row)
    chart = (
        plot(rows)
        .mark_bar(height=18, stroke="white")
        .encode(
            alt.X("share:Q", title="Share of rides").scale(domain=[0, 1]).axis(format="%", tickCount=10),
            alt.Y("name:N", title=None, sort=None),
            colours("source", SOURCE_COLOURS, rows),
            order="layer:Q",
            description="about:N",
        )
    )
    return Figure(
        "Where stops came from",
        "A stop is recorded by the fare system, restored from the vehicle's GPS, or inferred from the "
        "rider's next boarding.",
        sized(chart, WIDE, BAR_STEP * len({row["name"] for row in rows})),
        is_wide=True,
    )


def self_audit(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    tests = db.sql(f"""
        select
            case test when 'board_stop' then 'Boarding stop' when 'alight_stop' then 'Alighting stop'
                else 'Whole tap-off' end as "Hidden",
            sum(hidden) as "Rides",
            sum(restored) / sum(hidden) as "Restored",
            sum(exact) / nullif(sum(restored), 0) as "Exact",
            sum(within_400_m) / nullif(sum(restored), 0) as "Within 400 m"
        from calibration_audit group by test having "Rides" >= {privacy.min_group_riders}
        order by test <> 'board_stop', test
    """).to_dicts()
    if not tests:
        return None
    return Listing(
        "Self-audit",
        "Recorded stops were hidden, and then restored. The last two columns are shares of those restored.",
        tests,
        {"Rides": ",", "Restored": ".1%", "Exact": ".1%", "Within 400 m": ".1%"},
    )


def reader_clocks(db: DuckDBPyConnection, privacy: PrivacySettings) -> Figure | None:
    bands = db.sql("""
        select
            case when not is_applied then 'Left as it is' when abs(error_seconds) < 30 then 'Under 30 s'
                when abs(error_seconds) < 120 then '30 s to 2 min' when abs(error_seconds) < 600
                then '2 to 10 min' else '10 min or more' end as name,
            count(*) as value, format('{:,}', value) as label
        from reader_clocks group by name order by bool_or(is_applied) desc, min(abs(error_seconds))
    """).to_dicts()
    if not bands:
        return None
    return Figure(
        "Fare readers' clocks",
        "Vehicle-days, by the error against GPS that was corrected. Without clear evidence of one, a "
        "clock is left as it is. One that was reset counts again.",
        sized(labelled_bars(bands, alt.value(SLATE)), HALF, BAR_STEP * len(bands)),
    )


def position_offsets(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    offsets = db.sql("""
        select if(source = 'gps', 'GPS', 'Taps') as "Positions of",
            ifnull(source_system || ', with stops in ' || stops_system, 'Not known') as "Coordinate system",
            round(median(east_m)) as "Metres east", round(median(north_m)) as "Metres north",
            count(distinct service_date) as "Days"
        from position_offsets group by source, source_system, stops_system
        order by source, source_system, stops_system
    """).to_dicts()
    if not offsets:
        return None
    return Listing(
        "Offsets from the stops",
        "These positions lay this far from the stop list's. That was taken off before restoring stops.",
        offsets,
        {"Metres east": ",.0f", "Metres north": ",.0f", "Days": ","},
        is_wide=True,
    )


def incomplete_days(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    runs = run_sql(db, HERE / "troubled_days.sql").to_dicts()
    if not runs:
        return None
    return Listing("Days with a problem", "Only complete days count in the results.", runs, is_wide=True)


def failed_checks(db: DuckDBPyConnection, privacy: PrivacySettings) -> Listing | None:
    checks = db.sql("""
        select table_name as "Table", description as "Problem", severity as "Severity",
            nullif(count(distinct service_date), 0) as "Days",
            format('{:,} of {:,}', sum(violations)::bigint, sum(rows)::bigint) as "Rows"
        from failed_checks group by table_name, description, severity
        order by severity, table_name, description
    """).to_dicts()
    if not checks:
        return None
    return Listing(
        "Checks that did not pass",
        "A blocking check keeps bad data out of the results. A warning lets it in, and deserves a look.",
        checks,
        {"Days": ",", "Rows": ""},
        is_wide=True,
    )
