"""Joining a day's rides into chains."""

from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import UNKNOWN, Columns, Groups, Ints, coded, floats, ints
from pt_pipeline.chains.clock_changes import on_even_clock
from pt_pipeline.chains.round_trips import turning_points
from pt_pipeline.chains.simultaneous import settle_ties
from pt_pipeline.chains.stages import read_stages, route_ids
from pt_pipeline.chains.stops import Stops
from pt_pipeline.chains.transfers import JOINS, Gaps, Stages, measure_gaps, start_reasons
from pt_pipeline.database import run_sql
from pt_pipeline.rider_batches import map_riders
from pt_pipeline.rider_batches.spool import Spool
from pt_pipeline.settings.chains import ChainSettings
from pt_pipeline.store.files import Draft
from pt_pipeline.tables.calibration import CALIBRATED_STAGES, SOURCES
from pt_pipeline.tables.chains import MEASURES, START_REASONS, TRANSFERS, TRAVEL_CHAINS
from pt_pipeline.tables.schema import CARD_TYPES, MODES

_BARS = pa.schema(
    dict.fromkeys(("transfer", "measure"), pa.string())
    | dict.fromkeys(("minutes", "gaps", "links"), pa.int64())
)


def link_stages(
    db: DuckDBPyConnection, day: date, settings: ChainSettings, timezone: str = "UTC"
) -> tuple[Draft, DuckDBPyRelation]:
    """The chains of `calibrated_stages`, and a histogram of the gaps that were judged."""
    stops = Stops.number(db, CALIBRATED_STAGES, "board_stop", "alight_stop")
    designated = run_sql(db, Path(__file__).with_name("designated_transfers.sql")).fetchnumpy()["pair"]
    routes = route_ids(db)
    link = partial(
        _link, stops=stops, routes=routes, designated=designated, settings=settings, timezone=timezone
    )
    chains, gaps = Draft(db, TRAVEL_CHAINS, day), Spool(db, _BARS)
    map_riders(db, [read_stages(db, stops, routes)], link, [chains, gaps])
    totals = "transfer, measure, minutes, sum(gaps) as gaps, sum(links) as links"
    return chains.close(), db.from_arrow(gaps.close()).aggregate(totals)


def _link(
    rows: pa.Table, stops: Stops, routes: pa.Array, designated: Ints, settings: ChainSettings, timezone: str
) -> tuple[Columns, Columns]:
    rows, evenly_timed = on_even_clock(rows, stops, timezone)
    rows, evenly_timed = settle_ties(rows, evenly_timed, stops, settings.max_walk_m)
    rides = Stages(evenly_timed, stops, designated)
    gaps = measure_gaps(rides, settings)
    reason = start_reasons(rides, gaps, settings)
    if settings.rule == "wait":
        reason[turning_points(rides, reason != JOINS, settings.return_radius_m)] = START_REASONS.index(
            "return"
        )
    return _chains(rows, rides, reason, routes), _histogram(gaps, reason, settings.gap_cap_minutes)


def _chains(rows: pa.Table, rides: Stages, reason: Ints, routes: pa.Array) -> Columns:
    chains = Groups.beginning_at(reason != JOINS)
    first, last = chains.first, chains.last
    has_end = rides.alight_stop[last] != UNKNOWN
    has_route = chains.sum(rides.route != UNKNOWN) > 0
    routes = pa.concat_arrays([routes, pa.array(["?"])])
    return {
        "rider_id": rows["rider_id"].take(first),
        "card_type": coded(pa.array(CARD_TYPES), rows["card_type"].to_numpy()[first]),
        "depart_time": rows["start_time"].take(first),
        "arrive_time": rows["alight_time"].take(last),
        "origin_stop": coded(rides.stops.id, rides.board_stop[first]),
        "destination_stop": coded(rides.stops.id, rides.alight_stop[last]),
        "destination_source": coded(
            pa.array(SOURCES), np.where(has_end, ints(rows["alight_source"])[last], SOURCES.index("missing"))
        ),
        "destination_confidence": np.where(has_end, floats(rows["alight_confidence"])[last], np.nan),
        "stages": chains.size,
        "modes": _in_order(pa.array(MODES).take(rides.mode), first),
        "routes": pc.if_else(has_route, _in_order(routes.take(rides.route % len(routes)), first), None),
        "transfer_minutes": chains.sum(np.where(reason == JOINS, rides.wait_minutes, 0)),
        "distance_m": chains.sum(floats(rows["distance_m"])),
        "heading_deg": rides.stops.bearing_deg(rides.board_stop[first], rides.alight_stop[first]),
        "is_travel": chains.sum(rides.is_travel) > 0,
        "start_reason": coded(pa.array(START_REASONS), reason[first]),
    }


def _in_order(names: pa.Array, first: Ints) -> pa.Array:
    """Each chain's names as one text, such as `bus>metro`."""
    return pc.binary_join(pa.ListArray.from_arrays(np.append(first, len(names)), names), ">")


def _histogram(gaps: Gaps, reason: Ints, cap_minutes: int) -> Columns:
    not_judged = [START_REASONS.index("first_ride"), START_REASONS.index("not_travel")]
    counted = np.flatnonzero(~np.isin(reason, not_judged) & (gaps.minutes <= cap_minutes))
    transfer, measure = gaps.transfer[counted], gaps.measure[counted]
    minutes = np.ceil(gaps.minutes[counted]).astype(np.int64)
    bars = Groups.by(transfer, measure, minutes)
    return {
        "transfer": pa.array(TRANSFERS).take(transfer[bars.first]),
        "measure": pa.array(MEASURES).take(measure[bars.first]),
        "minutes": minutes[bars.first],
        "gaps": bars.size,
        "links": bars.sum(reason[counted] == JOINS),
    }
