"""All the steps, and the order in which they can run."""

import functools
import importlib
import pkgutil

from pt_pipeline.orchestration import assets
from pt_pipeline.orchestration.plan.step import Reading, Step
from pt_pipeline.tables.problems import FAILED_CHECKS, FAILED_DAYS
from pt_pipeline.tables.raw import DELIVERIES

_DECLARED = [
    step
    for module in pkgutil.iter_modules(assets.__path__, f"{assets.__name__}.")
    for step in vars(importlib.import_module(module.name)).values()
    if isinstance(step, Step)
]
WRITERS = {table: step for step in _DECLARED for table in step.writes}
RECEIVING = WRITERS[DELIVERIES]


def stored_reads(step: Step) -> list[Reading]:
    return [reading for reading in step.reads if reading.table in WRITERS]


@functools.cache
def wave(step: Step) -> int:
    """Steps of one wave and period share a run. One that reads across partitions goes in a later wave."""
    inputs = [(WRITERS[reading.table], reading.which == "own") for reading in stored_reads(step)]
    if step.landed and step is not RECEIVING:
        inputs.append((RECEIVING, True))
    if Reading(FAILED_DAYS) in step.reads:
        inputs += [(other, False) for other in _DECLARED if other.period == "day"]
    if Reading(FAILED_CHECKS) in step.reads:
        inputs += [(other, True) for other in _DECLARED if other.period != "whole" and other is not step]
    return max(
        (wave(other) + (not is_own or other.period != step.period) for other, is_own in inputs), default=0
    )


@functools.cache
def _depth(step: Step) -> int:
    inputs = [WRITERS[reading.table] for reading in stored_reads(step)]
    return 0 if step is RECEIVING else 1 + max(map(_depth, inputs), default=0)


STEPS = sorted(_DECLARED, key=lambda step: (wave(step), _depth(step)))
