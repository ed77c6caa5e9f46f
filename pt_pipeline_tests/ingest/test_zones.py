import json

import pytest

from pt_pipeline.errors import DataError
from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import RIDES, ride


def ring(west, south=0, side=1):
    corners = [(0, 0), (side, 0), (side, side), (0, side), (0, 0)]
    return [[[west + east, south + north] for east, north in corners]]


def feature(coordinates, kind="Polygon", **properties):
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": {"type": kind, "coordinates": coordinates},
    }


def geojson(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def zones_of(agency, columns="zone, zone_name"):
    return agency.build(raw.zones, raw.row_ledger).rows(f"select {columns} from zones order by lon")


@pytest.mark.parametrize(
    ("first", "second", "zones"),
    [
        (
            {"OBJECTID": 1, "county_code": 9, "taz": 101.0, "NAME": "Mill"},
            {"OBJECTID": 2, "county_code": 9, "taz": 102.0, "NAME": "Port"},
            [("101", "Mill"), ("102", "Port")],
        ),
        ({"id": 0, "name": "Mill"}, {"id": 1, "name": "Mill"}, [("0", "Mill (0)"), ("1", "Mill (1)")]),
        ({"인구": 70, "동": "향남"}, {"인구": 80, "동": "남양"}, [("향남", "향남"), ("남양", "남양")]),
        ({}, {}, [("wards 1", "wards 1"), ("wards 2", "wards 2")]),
    ],
    ids=["codes as decimals", "one name twice", "another language", "no properties"],
)
def test_ids_and_names_are_found(agency, first, second, zones):
    agency.land("network/wards.geojson", geojson(feature(ring(0), **first), feature(ring(1), **second)))
    assert zones_of(agency) == zones


def test_the_properties_can_be_chosen_after_the_file_has_gone(agency):
    wards = [feature(ring(west), name=name, town="Old") for west, name in enumerate(["Mill", "Port"])]
    path = agency.land("network/wards.geojson", geojson(*wards))
    agency.receive()
    path.unlink()
    agency.configure('[zones]\nid_property = "town"\nname_property = "town"')
    assert zones_of(agency, "zone, lon") == [("Old", 1)]

    agency.configure('[zones]\nid_property = "code"')
    with pytest.raises(DataError, match=r'wards.geojson has no property "code"; it has name, town'):
        zones_of(agency)


def test_shapes_are_mended_and_every_feature_is_accounted_for(agency):
    bow_tie = feature([[[0, 0, 5], [1, 1, 5], [1, 0, 5], [0, 1, 5]]], name="Bow tie")
    overlapping = feature([ring(2, side=2), ring(3, side=2)], "MultiPolygon", name="Overlap")
    others = [feature([1, 1], "Point"), {"type": "Feature", "geometry": None}, feature([[[0, 0]]])]
    agency.land("network/wards.json", "\ufeff" + geojson(bow_tie, overlapping, *others))
    assert [zone for zone, _ in zones_of(agency)] == ["Bow tie", "Overlap"]
    assert agency.rows("select lon, lat from zones where zone = 'Overlap'") == [(3.5, 1)]
    assert agency.ledger() == {"kept": 2, "not_a_polygon": 2, "bad_geometry": 1}


def test_projected_coordinates_become_degrees(agency):
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32631"}}
    agency.land("network/wards.geojson", geojson(feature(ring(499_000, -1000, 2000)), crs=crs))
    assert zones_of(agency, "lat, lon") == [(0, 3)]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (geojson(feature([[0, 0], [1, 1]], "LineString")), "it has no polygons"),
        (geojson(feature(ring(499_000))), "not longitude and latitude"),
        (geojson(feature(ring(0)), crs={"properties": {"name": "local"}}), "its crs is not"),
        (geojson(feature(ring(0)))[:-9], "cut short"),
        ("[1, 2]", "not GeoJSON"),
    ],
    ids=["lines", "metres with no crs", "unknown crs", "cut short", "other JSON"],
)
def test_a_file_that_is_no_zoning_says_why(agency, content, problem):
    agency.land("network/wards.geojson", content)
    assert problem in agency.failure()


def test_a_later_file_replaces_the_polygons_that_it_covers(agency):
    agency.land("network/old.geojson", geojson(*(feature(ring(n), code=n) for n in range(3))))
    agency.receive()
    agency.land("network/new.geojson", geojson(feature(ring(0, side=2), code=2)))
    assert [zone for zone, _ in zones_of(agency)] == ["new:2", "old:2"]
    assert agency.ledger() == {"kept": 2, "superseded": 2}

    agency.land("network/old.geojson", geojson(feature(ring(7), code=7)))
    assert [zone for zone, _ in zones_of(agency)] == ["2", "7"]


def test_polygons_are_not_searched_for_ids_that_look_like_cards(agency):
    agency.land("network/wards.geojson", geojson(feature(ring(0))))
    agency.receive()
    agency.land("afc/a.csv", RIDES + ride("40001111", "40001111 08:00"))
    assert agency.build().rides() == ["? 08:00 > ? ?"]


def test_polygons_beside_an_unpacked_feed_are_read(agency):
    agency.land("network/agency.txt", "agency_name\nTown\n")
    agency.land("network/stops.txt", "stop_id,stop_lat,stop_lon\nA,1,1\n")
    agency.land("network/wards.geojson", geojson(feature(ring(0), name="Mill")))
    assert zones_of(agency) == [("Mill", "Mill")]
