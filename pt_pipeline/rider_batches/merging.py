"""Merging runs of rows into batches of whole riders."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pt_pipeline.arrays import changes

Run = Iterable[pa.Table]
"""One piece or more, whose first column is `rider_id` and is in order from the first piece to the last."""

LAST_RIDER = 2**64 - 1


def merge(sources: Sequence[Sequence[Run]], batch_rows: int) -> Iterator[list[pa.Table]]:
    """The same riders' rows of each source, wherever the first has any."""
    cursors = [[_Cursor(run) for run in runs] for runs in sources]
    share, last = 1 + batch_rows // len(cursors[0]), -1
    while last < LAST_RIDER:
        last = min(cursor.rider_after(share) for cursor in cursors[0])
        batch = [pa.concat_tables(cursor.take_until(last) for cursor in source) for source in cursors]
        if len(batch[0]):
            yield batch


def in_order(rows: pa.Table) -> pa.Table:
    """Sorted by all columns. One number for the rider and the rough time settles nearly all, far sooner."""
    rows = rows.combine_chunks()
    ids, times = rows[0].to_numpy(), rows[1].to_numpy().astype(float)
    order = np.argsort(ids, kind="stable")
    times -= times.min(initial=np.inf)
    times *= 2**32 / (1 + times.max(initial=0))
    keys = (changes(ids[order]).cumsum() << 32) + times[order].astype(int)
    by_time = np.argsort(keys, kind="stable")
    order, is_first = order[by_time], changes(keys[by_time])
    if len(tied := np.flatnonzero(~(is_first & np.roll(is_first, -1)))):
        columns = (one.combine_chunks() for one in rows.take(order[tied]).columns)
        codes = pa.table([getattr(one, "indices", one) for one in columns], rows.column_names)
        by_all = pc.sort_indices(codes, [(name, "ascending", "at_start") for name in rows.column_names])
        order[tied] = order[tied][by_all.to_numpy()]
    return rows if (np.diff(order) == 1).all() else rows.take(order)


class _Cursor:
    """A run, with the rows that have been read from it and not yet taken."""

    def __init__(self, run: Run) -> None:
        self._pieces = iter(run)
        self._rows = next(self._pieces)
        self._ids: np.ndarray = self._rows[0].to_numpy()

    def rider_after(self, rows: int) -> int:
        while len(self._ids) <= rows and self._read_on():
            pass
        return int(self._ids[rows]) if rows < len(self._ids) else LAST_RIDER

    def take_until(self, rider: int) -> pa.Table:
        while (self._ids[-1:] <= rider).all() and self._read_on():
            pass
        end = self._ids.searchsorted(np.uint64(rider), "right")
        taken, self._rows, self._ids = self._rows[:end], self._rows[end:], self._ids[end:]
        return taken

    def _read_on(self) -> bool:
        if (piece := next(self._pieces, None)) is not None:
            self._rows = pa.concat_tables([self._rows, piece]).combine_chunks() if len(self._rows) else piece
            self._ids = self._rows[0].to_numpy()
        return piece is not None
