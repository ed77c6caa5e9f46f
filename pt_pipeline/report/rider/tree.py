"""Layers 2 and 3: each pair of places branching into departure slots, and each slot into paths."""

from dataclasses import dataclass, field
from itertools import accumulate, groupby
from operator import itemgetter

from pt_pipeline.report.style import Row, counted
from pt_pipeline.settings.graph import GraphSettings
from pt_pipeline.tables.graph import SLOTS

MAX_SLOTS, MAX_PATHS = 4, 3
ENOUGH_LINES = 24
"""The pairs that would begin below this line are pooled."""


@dataclass
class Node:
    label: str
    chains: int
    children: list["Node"] = field(default_factory=list)
    is_grey: bool = False
    """Pooled, or unknown."""

    @property
    def lines(self) -> int:
        return sum(child.lines for child in self.children) or 1


def lay_out_tree(paths: list[Row], graph: GraphSettings) -> Node:
    """The root, whose children are the pairs, from `paths` in order of pair and slot.

    At each fork the busiest come first, and the rarest are pooled.
    """

    def slot(rows: list[Row]) -> Node:
        leaves = [Node(_path_label(row), row["chains"], is_grey=not row["path"]) for row in rows]
        return _branch(_slot_label(rows[0]["slot"], graph), _busiest(leaves, MAX_PATHS, "other path"))

    def pair(rows: list[Row]) -> Node:
        slots = [slot(list(group)) for _, group in groupby(rows, itemgetter("slot"))]
        return _branch(_pair_of(rows[0]), _busiest(slots, MAX_SLOTS, "other slot"))

    pairs = sorted((pair(list(rows)) for _, rows in groupby(paths, _pair_of)), key=lambda node: -node.chains)
    fitting = sum(line < ENOUGH_LINES for line in accumulate(node.lines for node in pairs))
    return _branch("", _busiest(pairs, fitting + 2, "other pair"))


def _branch(label: str, children: list[Node]) -> Node:
    return Node(label, sum(child.chains for child in children), children)


def _busiest(nodes: list[Node], limit: int, noun: str) -> list[Node]:
    nodes = sorted(nodes, key=lambda node: -node.chains)
    if len(nodes) <= limit:
        return nodes
    kept, rest = nodes[: limit - 1], nodes[limit - 1 :]
    return [*kept, Node(counted(len(rest), noun), sum(node.chains for node in rest), is_grey=True)]


def _pair_of(row: Row) -> str:
    return f"{row['origin_place'] or '?'} → {row['destination_place'] or '?'}"


def _slot_label(slot: int, graph: GraphSettings) -> str:
    start, end = (_clock(graph.first_slot_hour + graph.slot_hours * edge) for edge in (slot - 1, slot))
    return {1: f"Before {end}", SLOTS: f"From {start}"}.get(slot, f"{start}–{end}")


def _clock(hours: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(hours * 60) % 1440, 60))


def _path_label(row: Row) -> str:
    name = f"Path {row['path']}" if row["path"] else "Unknown path"
    return name if row["distance_m"] is None else f"{name}, {row['distance_m'] / 1000:.1f} km"
