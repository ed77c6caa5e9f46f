"""Layer 1: where to draw a rider's places, and the arrows between them. Points are complex: x + yj."""

import cmath
import math
from collections import Counter
from dataclasses import dataclass

from pt_pipeline.report.style import Row

PLACES_SHOWN = 24
MAX_RING_RADIUS = 165


@dataclass(frozen=True)
class Disc:
    place: Row
    centre: complex
    radius: float


@dataclass(frozen=True)
class Arrow:
    start: complex
    bend: complex
    neck: complex
    head: tuple[complex, complex, complex]
    width: float


@dataclass(frozen=True)
class Network:
    discs: list[Disc]
    arrows: list[Arrow]
    height: float
    """The drawing is centred on 0."""
    places_left_out: int


def lay_out_places(places: list[Row], paths: list[Row]) -> Network:
    shown = places[:PLACES_SHOWN]
    discs = {
        place["place"]: Disc(place, centre, radius=10 + 24 * math.sqrt(place["probability"]))
        for place, centre in zip(shown, _positions(len(shown)), strict=True)
    }
    journeys = Counter[tuple[int, int]]()
    for path in paths:
        origin, destination = path["origin_place"], path["destination_place"]
        if origin != destination and origin in discs and destination in discs:
            journeys[origin, destination] += path["chains"]
    busiest = max([4, *journeys.values()])  # so that one journey is never a thick arrow
    arrows = [
        _arrow(discs[origin], discs[destination], width=0.8 + 6 * chains / busiest)
        for (origin, destination), chains in reversed(journeys.most_common())
    ]
    reach = max((abs(disc.centre.imag) + disc.radius for disc in discs.values()), default=0)
    return Network(list(discs.values()), arrows, 2 * reach + 24, len(places) - len(shown))


def _positions(places: int) -> list[complex]:
    """A ring. Of many places the busiest is its hub, because most journeys begin or end there."""
    hub = [0j] if places == 1 or places > 4 else []
    ring = places - len(hub)
    radius = min(MAX_RING_RADIUS, 100 + 7 * ring)
    return hub + [cmath.rect(-radius, math.tau * step / ring) for step in range(ring)]


def _arrow(origin: Disc, destination: Disc, width: float) -> Arrow:
    bend = (origin.centre + destination.centre) / 2 - (destination.centre - origin.centre) * 0.13j
    leaving, arriving = _direction(bend - origin.centre), _direction(destination.centre - bend)
    tip = destination.centre - arriving * (destination.radius + 2)
    neck, barb = tip - arriving * (6 + 1.2 * width), arriving * (2.5 + 0.8 * width) * 1j
    return Arrow(origin.centre + leaving * origin.radius, bend, neck, (neck + barb, tip, neck - barb), width)


def _direction(step: complex) -> complex:
    return step / abs(step)
