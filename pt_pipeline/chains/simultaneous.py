"""A rider's rides that start at one time: their order if the data gives one, and no claim if it does not."""

import numpy as np
import pyarrow as pa

from pt_pipeline.arrays import UNKNOWN, Flags, Groups, Ints, changes, ints, seconds
from pt_pipeline.chains.stops import Stops
from pt_pipeline.ties import order_ties

SAME_PLACE_M = 400


def settle_ties(rows: pa.Table, even: pa.Table, stops: Stops, walk_m: float) -> tuple[pa.Table, pa.Table]:
    """Reorder the rows of `read_stages` and their `even` twin, which gains `is_in_doubt`.

    Any ride whose order is in doubt may be the first or the last, so the twin keeps such rides' stops only
    if all lie at one place.
    """
    is_tied = ~changes(even["rider_id"].to_numpy()) & ~changes(even["start_time"].to_numpy())
    if not is_tied.any():
        return rows, even.append_column("is_in_doubt", pa.array(is_tied))
    board_stop, alight_stop = ints(even["board_stop"]), ints(even["alight_stop"])

    def leads_to(a: Ints, b: Ints) -> Flags:
        return stops.metres_between(alight_stop[a], board_stop[b]) <= walk_m

    end_time, is_transfer = seconds(even["alight_time"]), even["is_transfer"].to_numpy()
    order, is_in_doubt = order_ties(is_tied, end_time, is_transfer, leads_to)
    even = even.take(order).append_column("is_in_doubt", pa.array(is_in_doubt))

    doubtful = np.flatnonzero(is_in_doubt)
    ties = Groups.beginning_at(~is_tied[doubtful])
    for name, stop in (("board_stop", board_stop[order]), ("alight_stop", alight_stop[order])):
        own = stop[doubtful]
        is_apart = ~(stops.metres_between(own, own[ties.first][ties.of_row]) <= SAME_PLACE_M)
        stop[doubtful[(ties.sum(is_apart) > 0)[ties.of_row]]] = UNKNOWN
        even = even.set_column(even.column_names.index(name), name, pa.array(stop))
    return rows.take(order), even
