"""Joining a day's rides into chains."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from pt_pipeline.arrays import UNKNOWN, Groups, Ints, floats, ints, take
from pt_pipeline.chains.clock_changes import on_even_clock
from pt_pipeline.chains.round_trips import turning_points
from pt_pipeline.chains.simultaneous import settle_ties
from pt_pipeline.chains.stops import Stops
from pt_pipeline.chains.transfers import JOINS, Gaps, Stages, measure_gaps, start_reasons
from pt_pipeline.database import run_sql
from pt_pipeline.rider_batches import Columns, map_riders
from pt_pipeline.settings.chains import ChainSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES, SOURCES
from pt_pipeline.tables.chains import MEASURES, START_REASONS, TRANSFER_GAPS, TRANSFERS, TRAVEL_CHAINS
from pt_pipeline.tables.schema import CARD_TYPES, MODES

RIDES = Path(__file__).with_name("rides.sql")


def link_stages(
    db: DuckDBPyConnection, settings: ChainSettings, timezone: str = "UTC"
) -> tuple[DuckDBPyRelation, DuckDBPyRelation]:
    """The chains of `calibrated_stages`, and a histogram of the gaps that were judged."""
    stops = Stops.number(db, CALIBRATED_STAGES, "board_stop", "alight_stop")
    designated = run_sql(db, RIDES.with_name("designated_transfers.sql")).fetchnumpy()["pair"]
    link = partial(_link, stops=stops, designated=designated, settings=settings, timezone=timezone)
    chains, gaps = map_riders(
        db, CALIBRATED_STAGES, RIDES, link, [TRAVEL_CHAINS, TRANSFER_GAPS], sources=list(SOURCES)
    )
    return chains, gaps.aggregate("transfer, measure, minutes, sum(gaps) as gaps, sum(links) as links")


def _link(
    rows: pa.Table, stops: Stops, designated: Ints, settings: ChainSettings, timezone: str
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
    return _chains(rows, rides, reason), _histogram(gaps, reason, settings.gap_cap_minutes)


def _chains(rows: pa.Table, rides: Stages, reason: Ints) -> Columns:
    chains = Groups.beginning_at(reason != JOINS)
    first, last = chains.first, chains.last
    has_end = rides.alight_stop[last] != UNKNOWN
    has_route = chains.sum(rides.route != UNKNOWN) > 0
    return {
        "rider_id": rows["rider_id"].take(first),
        "card_type": pa.array(CARD_TYPES).take(rows["card_type"].take(first)),
        "depart_time": rows["start_time"].take(first),
        "arrive_time": rows["alight_time"].take(last),
        "origin_stop": take(rides.stops.id, rides.board_stop[first]),
        "destination_stop": take(rides.stops.id, rides.alight_stop[last]),
        "destination_source": take(
            pa.array(SOURCES), np.where(has_end, ints(rows["alight_source"])[last], SOURCES.index("missing"))
        ),
        "destination_confidence": np.where(has_end, floats(rows["alight_percent"])[last] / 100, np.nan),
        "stages": chains.size,
        "modes": _in_order(pa.array(MODES).take(rides.mode), first),
        "routes": pc.if_else(
            has_route, _in_order(rows["route_id"].combine_chunks().fill_null("?"), first), None
        ),
        "transfer_minutes": chains.sum(np.where(reason == JOINS, rides.wait_minutes, 0)),
        "distance_m": chains.sum(floats(rows["distance_m"])),
        "heading_deg": rides.stops.bearing_deg(rides.board_stop[first], rides.alight_stop[first]),
        "is_travel": chains.sum(rides.is_travel) > 0,
        "start_reason": pa.array(START_REASONS).take(reason[first]),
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
