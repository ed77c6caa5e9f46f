import pytest

from pt_pipeline.quality import inspect_table
from pt_pipeline.tables.calibration import CALIBRATED_STAGES, ID_MATCHES
from pt_pipeline_tests.calibration.town import EAST, HOUR, Town

METRO = {"mode": "metro", "route_id": "Circle"}


def rides(town, count=60, **fields):
    for _ in range(count):
        town.ride(on=8 * HOUR + 130, **fields)


def blocked(town):
    return {finding.rule for finding in inspect_table(town.db, ID_MATCHES).of("blocking")}


def test_unmatched_ids_are_listed_with_counts_and_warn_with_examples(town):
    town.bus().serve(EAST, "7x")
    rides(town, board_stop="B", vehicle_id="V1")
    rides(town, 3, board_stop="Z", vehicle_id="V9", route_id="99")
    town.calibrate()
    unmatched = town.db.sql("select source, kind, id, rows from id_matches where not is_matched order by id")
    assert [row[:3] for row in unmatched.fetchall()] == [
        ("gps", "route", "7x"),
        ("afc", "route", "99"),
        ("afc", "vehicle", "V9"),
        ("afc", "stop", "Z"),
    ]
    assert [row[3] for row in unmatched.fetchall()[1:]] == [3, 3, 3]
    warnings = inspect_table(town.db, ID_MATCHES).of("warning")
    assert [finding.message.partition(".")[0] for finding in warnings] == [
        "1 stop id is not in the stop list: Z",
        "2 route ids are not in the network: 7x, 99",
        "1 vehicle id is not in the GPS: V9",
    ]
    assert blocked(town) == set()


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"board_stop": "0B", "vehicle_id": "V1"}, "stop_ids_agree"),
        ({"board_stop": "0B", "mode": "metro"}, "stop_ids_agree"),
        ({"board_stop": "B", "route_id": "007"}, "route_ids_agree"),
        ({"vehicle_id": "V1", "route_id": "007"}, "route_ids_agree"),
        ({"vehicle_id": "1"}, "vehicle_ids_agree"),
    ],
)
@pytest.mark.parametrize("count", [60, 5], ids=["many rides", "a handful"])
def test_a_near_total_mismatch_blocks_given_enough_rides(town, fields, rule, count):
    town.bus().shuttle(2)
    rides(town, count, **fields)
    assert blocked(town.calibrate()) == ({rule} if count == 60 else set())


def test_an_absent_source_is_no_mismatch(db):
    town = Town(db, {}, {})
    rides(town, board_stop="B", vehicle_id="V1")
    assert town.calibrate().rows("from id_matches") == []
    assert town.broken_rules(CALIBRATED_STAGES) == set()


def test_a_bus_network_need_not_have_the_metros_stations(town):
    rides(town, board_stop="Central", **METRO)
    rides(town, 5)
    assert blocked(town.calibrate()) == set()


def test_a_stop_list_that_matches_nothing_on_a_day_of_metro_rides_blocks(town):
    rides(town, board_stop="Central", **METRO)
    assert blocked(town.calibrate()) == {"stop_ids_agree"}


def test_a_metro_network_need_not_have_the_buses_stops_or_routes(db):
    town = Town(db, routes={"Circle": [EAST]})
    rides(town, 5, board_stop="B", **METRO)
    rides(town, board_stop="Church Lane")
    assert blocked(town.calibrate()) == set()


def test_gps_of_other_routes_is_another_fleets(town):
    town.bus().serve(EAST * 3, "Tram 1")
    rides(town, vehicle_id="Bus 1")
    assert blocked(town.calibrate()) == set()


def test_collapsed_gps_coverage_warns_but_does_not_block(town):
    town.bus().shuttle(2)
    for number in range(1, 61):
        rides(town, 1, vehicle_id=f"V{number}")
    assert blocked(town.calibrate()) == set()
    assert town.broken_rules(CALIBRATED_STAGES) == {"gps_coverage"}


@pytest.mark.parametrize(("without_stop", "warnings"), [(2, set()), (4, {"gps_coverage"})])
def test_without_gps_only_many_rides_with_no_stop_warn(town, without_stop, warnings):
    rides(town, 10 - without_stop, vehicle_id="V1", board_stop="B")
    rides(town, without_stop, vehicle_id="V1")
    assert town.calibrate().broken_rules(CALIBRATED_STAGES) == warnings


def test_a_short_name_matches_its_route(town):
    town.names = {"7": "Seven"}
    rides(town, board_stop="B", route_id="Seven")
    assert town.calibrate().broken_rules(ID_MATCHES) == set()
