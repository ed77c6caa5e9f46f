"""One order of stops for each direction of a route, which holds all its branches and short turns."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import count

import pyarrow as pa
from duckdb import DuckDBPyConnection

WAYS = """
    with patterns as (
        select way, pattern, list(station order by place) as stations from pattern_stops group by way, pattern
    )
    select way, list(pattern order by pattern), list(stations order by pattern) from patterns group by way
"""
SEQUENCES = pa.schema({"way": pa.int64(), "pattern": pa.int64(), "sequences": pa.list_(pa.int64())})


def merge_patterns(db: DuckDBPyConnection) -> None:
    """Make `merged_sequences`: where each of `pattern_stops` falls in its direction's order."""
    rows = [
        {"way": way, "pattern": pattern, "sequences": sequences}
        for way, patterns, stations in db.sql(WAYS).fetchall()
        for pattern, sequences in zip(patterns, merged_sequences(stations), strict=True)
    ]
    db.register("merged_sequences", pa.Table.from_pylist(rows, SEQUENCES))


def merged_sequences(patterns: Sequence[Sequence[int]]) -> list[list[int]]:
    """The place of each pattern's stops, from 1, in one list that keeps the order of every pattern."""
    merged: list[tuple[int, int]] = []  # a stop, and a number that tells its visits apart
    numbers, numbered = count(), []
    for stops in patterns:
        matcher = SequenceMatcher(None, [stop for stop, _ in merged], stops, autojunk=False)
        edits = matcher.get_opcodes()
        # Where a network names no directions, the way back shares any one stop with the way out.
        if sum(block.size for block in matcher.get_matching_blocks()) < 2:
            edits = [("replace", 0, len(merged), 0, len(stops))]
        longer, own = [], []
        for edit, old_from, old_to, new_from, new_to in edits:
            kept = merged[old_from:old_to]
            added = [] if edit == "equal" else [(stop, next(numbers)) for stop in stops[new_from:new_to]]
            longer += kept + added
            own += kept if edit == "equal" else added
        merged = longer
        numbered.append(own)
    places = {visit: place for place, visit in enumerate(merged, start=1)}
    return [[places[visit] for visit in own] for own in numbered]
