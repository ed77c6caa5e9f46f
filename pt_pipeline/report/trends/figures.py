"""A month's rows of `trends`. They are made while its riders' rows exist, and outlast them."""

import math
from collections.abc import Iterator

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.database import scalar
from pt_pipeline.report.groups import count_groups, few_riders
from pt_pipeline.report.style import Row
from pt_pipeline.report.zone_figures import commuter_zones, journeys_between_zones, origin_zones
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.chains import COMPLETE_WORKING_DAYS
from pt_pipeline.tables.report import TRENDS
from pt_pipeline.tables.rows import as_rows

JOURNEYS_PER_RIDER = 2
"""Riders come and go with both ways of their day, so journeys vary more than independent events would."""
MIN_WORKING_DAYS = 5
MIN_COMPLETE_SHARE = 0.8
"""A shorter window finds fewer commuters, so it cannot be compared with a whole month."""


def month_figures(db: DuckDBPyConnection, privacy: PrivacySettings) -> DuckDBPyRelation:
    [(complete, working)] = db.sql(f"""
        select {COMPLETE_WORKING_DAYS}, count(*) filter (is_working_day and status <> 'no_service')
        from service_days
    """).fetchall()
    rows = [
        *(_journeys(db, privacy, complete) if complete else ()),
        *_commuting(db, privacy, is_whole=complete >= MIN_COMPLETE_SHARE * working),
    ]
    return as_rows(db, TRENDS, rows)


def _journeys(db: DuckDBPyConnection, privacy: PrivacySettings, days: int) -> Iterator[Row]:
    everyone = f"select true as is_counted, rider_id from ({journeys_between_zones(db, 'working')})"
    if not (riders := count_groups(db, everyone, privacy)) or few_riders(privacy)(riders):
        return
    [(trips, is_scaled)] = db.sql("""
        select sum(trips::decimal(24, 9))::double, bool_or(expansion_trips <> 0)
        from od_matrix where day_type = 'working'
    """).fetchall()
    if not trips:
        return
    basis = None if days < MIN_WORKING_DAYS else "counts" if is_scaled else "fares"
    # A day on which a zone has no journey has no row, so the variance is worked out from sums.
    relative_variances = db.sql(f"""
        with by_stop as (
            select service_date, origin_stop as stop_id, count(*) as journeys
            from completed_chains semi join (from service_days where is_working_day) using (service_date)
            group by service_date, origin_stop
        ),
        daily as (
            select if(grouping(zone) = 1, null, ifnull(zone, '')) as place, sum(journeys) as journeys
            from by_stop left join stop_zones using (stop_id)
            group by grouping sets ((service_date, zone), (service_date))
        )
        select place, ({days} * sum(journeys * journeys) / pow(sum(journeys), 2) - 1) / {max(days - 1, 1)}
        from daily group by place
    """).fetchall()
    of_the_mean = dict(relative_variances)
    rows = [
        _row("journeys", zone, basis, zone["trips"], math.sqrt(JOURNEYS_PER_RIDER * zone["trips"]))
        | {"day_error": zone["trips"] * math.sqrt(max(0, of_the_mean.get(zone["zone"], 0)))}
        for zone in [{"zone": None, "zone_name": None, "trips": trips}, *origin_zones(db, privacy)]
    ]
    yield from rows + _hidden(db, rows)


def _commuting(db: DuckDBPyConnection, privacy: PrivacySettings, is_whole: bool) -> Iterator[Row]:
    adults = next(iter(db.table("commuter_share").to_dicts()), None)
    if not adults or not (city := commuter_zones(db, privacy, "city")):
        return
    if adults["classified"] - adults["commuters"] < privacy.min_group_riders:  # the headline withholds it
        return
    basis, counts = adults["method"] if is_whole else None, []
    model_error = scalar(
        db, "select (share_high - share_low) / 2 / 1.96 / nullif(share, 0) from commuter_share"
    )
    for zone in [*city, *commuter_zones(db, privacy)]:
        commuters = zone["commuters"]
        counts.append(
            _row("commuters", zone, basis, commuters, math.sqrt(commuters))
            | {"model_error": model_error and model_error * commuters}
        )
        if zone["mean_minutes"] is not None:
            error = zone["minutes_sd"] / math.sqrt(zone["with_minutes"])
            yield _row("commute_minutes", zone, basis, round(zone["mean_minutes"], 1), error)
        if zone["hybrid_share"] is not None:
            # Agresti and Coull's, so that a share of 0 still has an error.
            share = (zone["hybrid"] + 2) / (zone["hybrid"] + zone["not_hybrid"] + 4)
            error = math.sqrt(share * (1 - share) / (commuters + 4))
            yield _row("hybrid_share", zone, basis, round(zone["hybrid_share"], 3), error)
    yield from counts + _hidden(db, counts)


def _row(measure: str, zone: Row, basis: str | None, value: float, error: float) -> Row:
    named = {"measure": measure, "zone": zone["zone"], "zone_name": zone["zone_name"]}
    return named | {"basis": basis, "value": value, "rider_error": error}


def _hidden(db: DuckDBPyConnection, counts: list[Row]) -> list[Row]:
    """An empty row for every other zone, which tells one that has emptied from one that was redrawn."""
    shown, like = {row["zone"] for row in counts}, {name: counts[0][name] for name in ("measure", "basis")}
    zones = db.sql("select distinct zone, zone_name from stop_zones").to_dicts()
    return [zone | like for zone in zones if zone["zone"] not in shown]
