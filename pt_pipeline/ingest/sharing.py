"""Card numbers that many people share, such as that of cash fares, known by travel that nobody could make.

Two consecutive rides clash if one person could not have made both. A few clashes are put down to wrong
clocks and misplaced stops. The evidence is read twice: from the records alone, before any is set aside as a
repeat, and again when the stops' positions are known.
"""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from pt_pipeline.riders import NO_CARD

FEWEST_RIDES = 8
"""Fewer rides in a day are never doubted: a commuter who changes twice each way has six."""
MANY_RIDES = 20
"""Among so many rides in a day, a clash counts double."""
CLOCK_ERROR_S = 600
"""So does a clash that a clock this far out could not explain."""
OVERLAP_S = 300
"""Two readers' clocks often differ by this much."""
CHANGE_S = 120
"""The least time in which to board, ride, get off and board elsewhere."""
REJOIN_S = 900
"""To board a vehicle again this soon, without having tapped off, a rider would have to overtake it."""
ROAD_M_S, RAIL_M_S, ALLOWANCE_M = 30, 80, 1000


def busy_among(sorted_ids: np.ndarray) -> np.ndarray:
    """Those that come often enough to be doubted."""
    later = sorted_ids[FEWEST_RIDES - 1 :]
    return np.unique(later[later == sorted_ids[: len(later)]])


def find_shared_numbers(
    db: DuckDBPyConnection, rides: str, cards: str, companion_s: int, max_clashes: int
) -> None:
    """Define `is_shared(rider_id)` from the view `rides`, which has the columns of `raw_afc`.

    `cards` has the `rider_id` of those rides at least, and is quicker to read.
    """
    ids = np.sort(
        db.sql(f"select rider_id from {cards} where rider_id <> {NO_CARD}").fetchnumpy()["rider_id"]
    )
    db.register("busy_cards", pa.table({"rider_id": busy_among(ids)}))
    db.execute(f"""
        create or replace temp table shared_cards as
        with ends as (
            select rider_id, {{
                time: coalesce(board_time, alight_time),
                is_exit: board_time is null,
                stop: if(board_time is null, alight_stop, board_stop),
                lat: if(board_time is null, alight_lat, board_lat),
                lon: if(board_time is null, alight_lon, board_lon),
                vehicle: if(is_gated(mode), null, vehicle_id),
                off_time: if(board_time is null, null, alight_time),
                speed: if(is_gated(mode), {RAIL_M_S}, {ROAD_M_S})
            }} as ride
            from {rides} semi join busy_cards using (rider_id)
        ),
        pairs as (select *, lag(ride) over (partition by rider_id order by ride) as last from ends),
        measured as (
            select
                *,
                epoch(ride.time - last.time) as gap,
                rounding_s(ride.time, last.time) as rounding,
                metres_between(last.lat, last.lon, ride.lat, ride.lon) as metres,
                coalesce(ride.stop <> last.stop, metres > 200) as has_moved,
                ride.vehicle = last.vehicle as is_same_vehicle,
                gap <= {companion_s} and coalesce(is_same_vehicle, true)
                    and has_moved is not true as is_party,
                -- How many seconds too early the second ride is.
                greatest(
                    if(is_party, null, epoch(last.off_time - ride.time) - {OVERLAP_S}),
                    (metres - {ALLOWANCE_M}) / greatest(last.speed, ride.speed) - gap,
                    case
                        when is_party or ride.is_exit <> last.is_exit or last.off_time <= ride.time then null
                        when is_same_vehicle
                            then if(has_moved is false, null, least({REJOIN_S} - gap, {CLOCK_ERROR_S}))
                        when has_moved or not is_same_vehicle then {CHANGE_S} - gap
                    end
                ) - rounding as early
            from pairs
        )
        select rider_id from measured
        group by rider_id
        having count(*) >= {FEWEST_RIDES} and {max_clashes} < count_if(early > 0)
            + if(count(*) >= {MANY_RIDES}, count_if(early > 0), count_if(early > {CLOCK_ERROR_S}))
    """)
    # Most days have none, and their queries then skip the join.
    test = "id in (from shared_cards)" if len(db.table("shared_cards")) else "false"
    db.execute(f"create or replace temp macro is_shared(id) as {test}")
