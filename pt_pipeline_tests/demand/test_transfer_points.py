from pt_pipeline.orchestration.assets.service import transfer_points
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.results import RIDER_SEGMENTS
from pt_pipeline_tests.demand.service_town import journeys, may, ride, rows_from


def changing(off, on, route="8", **who):
    return None, ride("7", "A 08:00", off, **who), ride(route, on, "E", **who)


def points_of(db, travel, segments=()):
    tables = {SERVICE_DAYS: may(complete=[6, 7]), RIDER_SEGMENTS: segments} | journeys(*travel)
    return {row["stop_id"]: row for row in rows_from(db, transfer_points, tables)}


def test_kerbs_of_one_junction_are_one_place_with_its_riders_wait_and_commonest_pair(db):
    travel = [
        changing("B 08:10", "B 08:14"),
        changing("B 08:10", "B 08:16", day=7),
        changing("B 08:10", "B2 08:21", route="9", rider=2),
        (None, ride("8", "E 17:00", "A 17:30")),
    ]
    [place] = points_of(db, travel, [{"rider_id": 1, "segment": "commuter"}]).values()
    expected = {"stop_id": "B", "transfers": 1.5, "commuter_transfers": 1, "riders": 2, "commuters": 1}
    expected |= {"wait_minutes": 7, "from_route": "7", "to_route": "8", "pair_transfers": 1, "pair_riders": 1}
    assert expected.items() <= place.items()


def test_what_is_unknown_stays_empty_and_every_transfer_is_counted(db):
    travel = [
        changing("C 08:10", "? 08:14"),
        changing("?", "C 08:14", rider=2),
        changing("?", "? 08:14", rider=3),
    ]
    places = points_of(db, travel)
    assert {stop: place["transfers"] for stop, place in places.items()} == {"C": 1, None: 0.5}
    assert [places["C"][name] for name in ("wait_minutes", "commuter_transfers", "commuters")] == [None] * 3
