import numpy as np
import pytest

from pt_pipeline.calibration.datums import convert
from pt_pipeline.tables.calibration import POSITION_OFFSETS
from pt_pipeline_tests.calibration.town import HIGH_STREET, Town, degrees


def moved(fixes, metres):
    shift = {axis: degrees(metres)[axis] - degrees(0j)[axis] for axis in ("lat", "lon")}
    return [fix | {axis: fix[axis] + shift[axis] for axis in shift} for fix in fixes]


def converted(fixes, system):
    positions = convert(np.array([complex(fix["lon"], fix["lat"]) for fix in fixes]), "WGS 84", system)
    return [fix | {"lon": at.real, "lat": at.imag} for fix, at in zip(fixes, positions, strict=True)]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("WGS 84", "GCJ-02", 116.41024450 + 39.91640428j),
        ("GCJ-02", "WGS 84", 116.39775550 + 39.91359572j),
        ("GCJ-02", "BD-09", 116.41036949 + 39.92133699j),
        ("BD-09", "GCJ-02", 116.39762729 + 39.90865674j),
    ],
)
def test_tiananmen_in_each_coordinate_system(source, target, expected):
    assert convert(np.array([116.404 + 39.915j]), source, target)[0] == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("offset", [90j, 450, -700 + 250j, 1200 - 1400j])
@pytest.mark.parametrize("route", ["7", None])
def test_a_constant_offset_is_removed_and_reported(town, offset, route):
    bus = town.bus().shuttle(8)
    stops = town.board_everywhere(bus, route_id=route)
    assert town.calibrate(moved(bus.fixes(), offset)).stops_of("board") == stops
    [found] = town.rows("from position_offsets")
    assert complex(found["east_m"], found["north_m"]) == pytest.approx(offset, abs=12)
    assert (found["source"], found["source_system"], found["vehicles"]) == ("gps", None, 1)
    assert town.broken_rules(POSITION_OFFSETS) == {"positions_agree_with_stops"}


@pytest.mark.parametrize("system", ["GCJ-02", "BD-09"])
def test_one_bus_in_another_coordinate_system_is_moved_alone(town, system):
    buses = [town.bus().shuttle(6) for _ in range(3)]
    stops = "".join(map(town.board_everywhere, buses))
    town.calibrate(converted(buses[0].fixes(), system) + buses[1].fixes() + buses[2].fixes())
    assert town.stops_of("board") == stops
    [found] = town.rows("from position_offsets")
    assert (found["source_system"], found["stops_system"], found["vehicles"]) == (system, "WGS 84", 1)


def test_the_taps_own_coordinates_have_an_offset_of_their_own(town):
    bus = town.bus().shuttle(4)
    for call in bus.calls:
        town.ride(bus, call.arrival + 8, **degrees(HIGH_STREET[call.stop] + 400 + 100j, "board_"))
    stops = town.calibrate().stops_of("board")
    assert [(row["source"], row["east_m"], row["north_m"]) for row in town.rows("from position_offsets")] == [
        ("afc", pytest.approx(400, abs=15), pytest.approx(100, abs=15))
    ]
    assert stops.upper() == "".join(call.stop for call in bus.calls).upper()


def test_positions_that_agree_have_no_offset(town):
    town.board_everywhere(town.bus().shuttle(8))
    assert town.calibrate().rows("from position_offsets") == []


def test_a_bus_on_a_parallel_street_is_not_moved_onto_the_stops(db, town):
    back_street = {stop: 330j + 0.77 * position.real**1.03 for stop, position in HIGH_STREET.items()}
    back_street |= {stop: 330j + x for x, stop in zip((600, 1150, 2050), "BCE", strict=True)}
    back_street |= {stop.lower(): position for stop, position in back_street.items() if stop.isupper()}
    fixes = Town(db, back_street).bus().shuttle(8).fixes()
    assert town.calibrate(fixes).rows("from position_offsets") == []
