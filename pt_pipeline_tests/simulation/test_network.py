import numpy as np
import pytest

from pt_pipeline.database import scalar
from pt_pipeline.simulation import Scenario
from pt_pipeline.simulation.network import Network
from pt_pipeline.simulation.planner import MAX_WALK_M, Planner
from pt_pipeline.simulation.scenario import NONE


@pytest.fixture(scope="module", params=range(5))
def network(request):
    return Network(Scenario(seed=request.param))


def test_two_way_routes_come_back_along_the_opposite_kerb(network):
    two_way = [route for route in network.routes if route.direction.any()]
    out = np.concatenate([route.stop[route.direction == 0] for route in two_way])
    back = np.concatenate([route.stop[route.direction == 1][::-1] for route in two_way])
    apart_m = np.abs(network.stop_position[out] - network.stop_position[back])
    assert 29.9 < apart_m.min() <= apart_m.max() < 35


def test_only_a_loop_calls_twice_at_a_stop_and_that_is_its_first(network):
    repeats = [len(route.stop) - len(set(route.stop)) for route in network.routes]
    assert repeats == [route.stop[0] == route.stop[-1] for route in network.routes]
    assert sum(repeats) == 2


def test_routes_share_stops(network):
    assert set(network.routes[0].stop) & set(network.routes[5].stop)


def test_a_large_city_has_more_districts_and_one_metro():
    network = Network(Scenario(riders=90_000))
    assert (network.columns, network.rows, len(network.routes)) == (3, 2, 48)
    west_east, south_north = network.lines[:2], network.lines[2:]
    assert all(len(set(one) & set(other)) == 1 for one in west_east for other in south_north)


def test_itineraries_lead_from_origin_to_destination_with_short_walks():
    network, rng = Network(Scenario(riders=30_000)), np.random.default_rng(0)
    origin, destination = rng.integers(len(network.sites), size=(2, 3000))
    is_far = np.abs(network.site_position[origin] - network.site_position[destination]) > 1000
    origin, destination = origin[is_far], destination[is_far]
    first, metro, second = Planner(network).plan(rng, origin, destination)

    here, walks_m = network.site_position[origin], []
    for part, stops in [
        (first, network.call_stop[first]),
        (metro, metro),
        (second, network.call_stop[second]),
    ]:
        on, off = network.stop_position[stops.T]
        is_taken = part[:, 0] != NONE
        walks_m.extend(np.abs(on - here)[is_taken])
        here = np.where(is_taken, off, here)
    walks_m.extend(np.abs(network.site_position[destination] - here))
    assert max(walks_m) < MAX_WALK_M + 40  # the kerbs at either end


def test_the_stop_order_that_is_delivered_is_the_one_that_buses_follow(city):
    strays = """
        with driven as (
            select route_id, direction, stop_id, lead(stop_id) over bus as next_stop,
                   lead(direction) over bus as next_direction
            from visits window bus as (partition by service_date, vehicle_id order by arrival_time)
        ), listed as (
            select route_id, direction::varchar as direction, stop_id,
                   lead(stop_id) over (partition by route_id, direction order by sequence) as next_stop
            from route_stops
        )
        select count(*) from driven anti join listed using (route_id, direction, stop_id, next_stop)
        where next_direction = direction and next_stop <> stop_id
    """
    assert scalar(city, strays) == 0
