import pytest
import shapely

from pt_pipeline.demand.zones import zone_stops
from pt_pipeline.settings.model import FlowSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.raw import RAW_AFC, ROUTE_STOPS, STOPS, ZONES
from pt_pipeline_tests.support import broken_rules, keep, load


def stop(stop_id, lon=None, **more):
    return {"stop_id": stop_id, "lat": lon and 60.1, "lon": lon, **more}


def polygon(zone, name, west, east):
    outline = shapely.to_geojson(shapely.box(west, 60, east, 61))
    return {"zone": zone, "zone_name": name, "lat": 60.5, "lon": (west + east) / 2, "geometry": outline}


def zones_of(db, stops, polygons=(), rides=(), taps=(), **flows):
    load(db, STOPS, stops)
    load(db, ZONES, polygons)
    load(db, ROUTE_STOPS)
    load(db, RAW_AFC, taps)
    load(db, CALIBRATED_STAGES, [{"board_stop": start, "alight_stop": end} for start, end in rides])
    zones = keep(db, STOP_ZONES, zone_stops(db, FlowSettings(**flows)))
    assert broken_rules(db, STOP_ZONES) == set()
    return dict(zones.select("stop_id, zone_name").fetchall())


def test_a_polygon_comes_first_then_the_stop_list_then_the_grid(db):
    stops = [stop("A", 10.5, zone="East"), stop("B", 12, zone="East"), stop("C", 13, name="Mill")]
    zones = zones_of(db, stops, [polygon("1", "Town", 10, 11)], rides=[("A", "Pier")])
    assert zones == {"A": "Town", "B": "East", "C": "Around Mill", "Pier": "Pier"}


def test_a_riders_own_place_has_a_zone_and_no_position(db):
    own = "#9F3A6C01D2E4B587"
    taps = [{"board_stop": name, "board_lat": 60.1, "board_lon": 10.5} for name in (own, "Mill")]
    assert zones_of(db, [], [polygon("1", "Town", 10, 11)], [(own, "Mill")], taps) == {
        own: "Town",
        "Mill": "Town",
    }
    assert db.sql("select stop_id from stop_zones where coalesce(stop_lat, stop_lon) > 0").fetchall() == [
        ("Mill",)
    ]


def test_of_overlapping_polygons_the_smallest_has_the_stop(db):
    polygons = [polygon("1", "Town", 10, 12), polygon("2", "Centre", 10, 11)]
    zones = zones_of(db, [stop("A", 10.5), stop("edge", 11), stop("B", 11.5)], polygons)
    assert zones == {"A": "Centre", "edge": "Centre", "B": "Town"}


def test_a_platform_with_no_position_is_where_its_station_is(db):
    zones = zones_of(db, [stop("S", 10.5), stop("P", parent_station="S")], [polygon("1", "Town", 10, 11)])
    assert zones["P"] == "Town"


def test_with_no_stop_list_stops_are_where_their_taps_were(db):
    taps = [{"board_stop": "Pier", "board_lat": 60.2, "board_lon": 10.2}]
    zones = zones_of(db, [], [polygon("1", "Town", 10, 11)], [("Pier", "@60.100,10.500")], taps)
    assert zones == {"Pier": "Town", "@60.100,10.500": "Town"}


def test_no_two_zones_have_one_name_or_id(db):
    stops = [
        stop("A", 12, name="Mill"),
        stop("B", 13, name="Mill"),
        stop("C", 14, zone="1"),
        stop("D", zone="1"),
    ]
    assert zones_of(db, [*stops, stop("1")], [polygon("1", "Town", 10, 11)]) == {
        "A": "Around Mill (stop A)",
        "B": "Around Mill (stop B)",
        "C": "1 (outside)",
        "D": "Town",
        "1": "1 (stop 1)",
    }


@pytest.mark.parametrize("grid_m", [100, 2000, 20_000])
def test_a_square_is_centred_within_half_a_side_of_its_stops(db, grid_m):
    zones = zones_of(db, [stop("B", 10.2, zone="West")], grid_m=grid_m, use_stop_zones=False)
    [(lat, lon)] = db.sql("select zone_lat, zone_lon from stop_zones").fetchall()
    assert zones == {"B": "Around B"}
    assert abs(lat - 60.1) * 111_195 <= grid_m / 2
    assert abs(lon - 10.2) * 111_195 / 2 <= grid_m / 2
