"""Keeping apart the ids of operators whose numbers overlap. The archive has them as they were delivered."""

from collections import defaultdict
from collections.abc import Iterable

from pt_pipeline.database import literal
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.parse.blocks import operator_of
from pt_pipeline.ingest.parse.layouts import sql_type
from pt_pipeline.riders import NO_CARD, operator_mask
from pt_pipeline.settings import Settings

_COLUMNS = {
    "card": ("rider_id", "rider_id_by_length"),
    "vehicle": ("vehicle_id",),
    "stop": (
        "stop_id",
        "board_stop",
        "alight_stop",
        "parent_station",
        "stop_ids",
        "stop_code",
        "entrance_ids",
        "transfers_to",
    ),
    "route": ("route_id", "route_name", "trip_id", "trip_ids"),
}


def kept_apart(column: str, deliveries: Iterable[Delivery], settings: Settings) -> str:
    """SQL for a column of these deliveries' rows, in which each operator's own ids are marked as its."""
    numbers = defaultdict(list)
    for delivery in deliveries:
        operator = operator_of(settings, delivery.name)
        if operator and any(column in _COLUMNS[kind] for kind in operator.own_ids):
            numbers[operator.name].append(delivery.number)
    cases = " ".join(f"when delivery in {own} then {_marked(column, name)}" for name, own in numbers.items())
    return f"case {cases} else {column} end as {column}" if cases else column


def _marked(column: str, operator: str) -> str:
    is_list = sql_type(column).endswith("[]")
    value = "id" if is_list else column
    if column in _COLUMNS["card"]:
        marked = f"if({value} = {NO_CARD}, {value}, xor({value}, {operator_mask(operator)}::ubigint))"
    else:
        marked = f"{literal(operator + ':')} || {value}"
    return f"[{marked} for id in {column}]" if is_list else marked
