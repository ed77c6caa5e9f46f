"""The graph's three layers as rows. A node's probability is given its parent: rider, pair, then slot."""

import pyarrow as pa

from pt_pipeline.arrays import UNKNOWN, Columns, Groups, Ints, coded
from pt_pipeline.graph.rider_months import RiderMonths


def place_nodes(month: RiderMonths) -> Columns:
    places, rider = month.places, month.places.riders.of_row
    return {
        "rider_id": month.journeys.rider_id[rider],
        "place": places.number,
        "stop_id": coded(month.journeys.stops.id, places.busiest_stop),
        "lat": places.lat,
        "lon": places.lon,
        "stops": places.stops,
        "chains": places.chains,
        "probability": places.chains / places.riders.sum(places.chains)[rider],
    }


def departure_nodes(month: RiderMonths) -> Columns:
    return _nodes(month, month.departures, parents=month.pairs)


def path_nodes(month: RiderMonths) -> Columns:
    nodes = Groups.by(month.departures.of_row, month.path)
    return {
        **_nodes(month, nodes, parents=month.departures),
        "path": _known(month.path[nodes.first]),
        "distance_m": nodes.mean(month.journeys.distance_m).round(),
    }


def _nodes(month: RiderMonths, nodes: Groups, parents: Groups) -> Columns:
    journeys, first = month.journeys, nodes.first
    return {
        "rider_id": journeys.rider_id[journeys.riders.of_row[first]],
        "origin_place": _known(month.origin[first]),
        "destination_place": _known(month.destination[first]),
        "slot": journeys.slot[first],
        "chains": nodes.size,
        "probability": nodes.size / parents.size[parents.of_row[first]],
    }


def _known(numbers: Ints) -> pa.Array:
    return pa.array(numbers, mask=numbers == UNKNOWN)
