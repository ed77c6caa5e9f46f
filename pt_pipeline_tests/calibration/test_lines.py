"""Ends inferred behind gates, with no stop order or stop list, and with times cut to the hour."""

import pytest

from pt_pipeline_tests.calibration.town import HIGH_STREET, HOUR, Town, degrees


@pytest.fixture
def town(db):
    return Town(db, routes={})


def board(town, *rides, rider=1, **fields):
    """Tap-ons written as `"7 B 8"`: route, stop and hour. The route `M` is the metro."""
    for ride in rides:
        route, stop, hour = ride.split()
        line = {"mode": "metro", "route_id": None} if route == "M" else {"route_id": route}
        town.ride(on=float(hour) * HOUR, rider=rider, board_stop=stop, **line | fields)


def others_board(town, route, stops):
    for stop in stops:
        board(town, f"{route} {stop} 12", rider=None)


def alightings(town):
    rows = town.calibrate().rows("from calibrated_stages where rider_id = 1 order by tap_time, board_stop")
    return "".join(row["alight_stop"] or "?" for row in rows)


@pytest.mark.parametrize(
    ("rides", "expected"),
    [
        pytest.param(["M A 8", "M F 17"], "FA", id="the next entry"),
        pytest.param(["M A 8", "9 E 17"], "D?", id="the station nearest to the next bus"),
        pytest.param(["M A 8", "9 H 17"], "??", id="no station near the next bus"),
        pytest.param(["M A 8", "M A 17"], "??", id="the same station again"),
        pytest.param(["9 B 8", "M D 8.3"], "??", id="one journey is no way back"),
    ],
)
def test_an_exit_at_a_gate(town, rides, expected):
    others_board(town, "M", "AD")
    board(town, *rides)
    assert alightings(town) == expected


def test_an_inferred_exit_is_labelled_and_has_no_time(town):
    board(town, "M A 8", "M F 17")
    stage = town.calibrate().stages()[0]
    assert (stage["alight_source"], stage["alight_time"], stage["distance_m"]) == ("inferred", None, 2350)


@pytest.mark.parametrize("listed", ["AFX", ""], ids=["listed", "no stop list"])
def test_stations_need_no_coordinates_even_where_buses_send_gps(db, listed):
    town = Town(db, dict.fromkeys(listed), routes={})
    town.bus().drive(0j, 2000 + 0j)
    board(town, "M A 8", "M F 12", "9 X 17")
    assert alightings(town) == "F??"


def test_a_route_with_no_stop_order_serves_the_stops_where_people_board_it(town):
    others_board(town, "7", "CF")
    others_board(town, "9", "G")
    board(town, "7 A 8", "9 g 17")
    assert alightings(town) == "F?"


def test_a_walk_of_zero_infers_nothing(town):
    board(town, "M A 8", "M F 17")
    assert town.calibrate(max_walk_m=0).stops_of("alight") == "??"


def test_a_companion_goes_where_the_holder_goes(town):
    board(town, "M A 8", "M F 17")
    board(town, "M A 8", traveller="companion")
    assert alightings(town) == "FFA"


def test_with_no_stop_list_the_taps_positions_are_the_stops(db):
    town = Town(db, {}, routes={})
    for hour, stop in ((8, "A"), (17, "f")):
        town.ride(on=hour * HOUR, rider=1, **degrees(HIGH_STREET[stop], "board_"))
    ends = (
        "select board_stop, board_source, alight_stop, alight_source from calibrated_stages order by tap_time"
    )
    assert town.calibrate().db.sql(ends).fetchall() == [
        ("@40.000,116.000", "gps", "@40.000,116.028", "inferred"),
        ("@40.000,116.028", "gps", "@40.000,116.000", "inferred"),
    ]


def test_with_no_stop_list_a_named_stop_lies_where_its_taps_do(db):
    town = Town(db, {}, routes={})
    for ride, rider in (("7 A 8", 1), ("9 f 17", 1), ("7 F 12", 2)):
        board(town, ride, rider=rider, **degrees(HIGH_STREET[ride[2]], "board_"))
    assert alightings(town) == "F?"


def test_rides_in_one_hour_take_the_only_order_in_which_the_routes_join_up(town):
    board(town, "7 A 8", "9 D 8", "9 H 17", "7 D 17")
    assert alightings(town) == "DHAD"


def test_rides_in_one_hour_that_fit_either_order_give_no_stops_and_take_none(town):
    board(town, "M A 6", "M D 8", "M F 8", "M H 17")
    assert alightings(town) == "???A"


def test_the_fare_systems_transfer_says_which_of_two_rides_came_second(town):
    board(town, "M A 6", "M F 8", "M H 17")
    board(town, "M D 8", is_transfer=True)
    assert alightings(town) == "FHDA"
