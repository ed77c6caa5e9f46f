"""Which tables each table follows from, in Dagster's graph."""

import functools
from itertools import pairwise

import dagster as dg

from pt_pipeline.orchestration.plan.pipeline import RECEIVING, WRITERS, stored_reads
from pt_pipeline.orchestration.plan.step import Reading
from pt_pipeline.tables.raw import DELIVERIES
from pt_pipeline.tables.schema import Table


@functools.cache
def parents_of(table: Table) -> dict[Table, Reading]:
    """Of two readings of one table, the later says which partitions are upstream."""
    step = WRITERS[table]
    readings = [
        *stored_reads(step),
        *([Reading(DELIVERIES)] if step.landed and step is not RECEIVING else []),
        *(Reading(earlier) for earlier, later in pairwise(step.lineage) if later is table),
    ]
    return {reading.table: reading for reading in readings}


def partition_mapping(table: Table, reading: Reading) -> dg.PartitionMapping | None:
    """A month may have days outside the project's dates, and the first has no month before it."""
    if "whole" in (table.period, reading.table.period) or (
        reading.which == "own" and table.period == reading.table.period
    ):
        return None
    start_offset = -1 if reading.which == "previous" else 0
    if start_offset and reading.table.period == "day":  # an offset counts the upstream table's partitions
        start_offset = -31
    return dg.TimeWindowPartitionMapping(
        start_offset=start_offset, allow_nonexistent_upstream_partitions=True
    )
