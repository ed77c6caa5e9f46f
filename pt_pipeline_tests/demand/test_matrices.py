import pytest

from pt_pipeline.demand.matrices import count_trips, sharing
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS
from pt_pipeline.tables.demand import BOARDING_SCALES, OD_MATRIX, STOP_OD_MATRIX, STOP_ZONES
from pt_pipeline.tables.graph import COMPLETED_CHAINS
from pt_pipeline.tables.results import RIDER_SEGMENTS
from pt_pipeline_tests.support import broken_rules, keep, load

DAYS = [
    {
        "service_date": f"2019-05-0{day}",
        "is_working_day": day > 5,
        "status": "complete" if day < 8 else "partial",
    }
    for day in (5, 6, 7, 8)
]


def journey(*rides, day=5, hour=8, source="recorded", **more):
    """Rides such as `7 A B`, with `?` for an unknown stop. The 5th is the only day off."""
    rides = [[None if word == "?" else word for word in ride.split()] for ride in rides]
    when = {"service_date": f"2019-05-0{day}", "depart_time": f"2019-05-0{day} {hour:02}:00"}
    return (
        {"rides": rides, "destination_source": source, "mode": "bus", "traveller": "holder", "passengers": 1}
        | when
        | more
    )


def only(table, rows):
    return [{column.name: row.get(column.name) for column in table.columns} for row in rows]


def build(db, journeys, scales=(), commuters=()):
    """A stop's zone is its first letter. Riders are numbered by their place in the list."""
    stages, chains = [], []
    for rider, one in enumerate(journeys):
        rides, one = one["rides"], one | {"rider_id": rider}
        for minute, (route, start, end) in enumerate(rides):
            time = f"{one['depart_time'][:-1]}{minute}"
            stages.append(
                one | {"route_id": route, "board_stop": start, "alight_stop": end, "tap_time": time}
            )
        if one["traveller"] == "holder":
            routes = ">".join(route for route, _, _ in rides)
            modes = ">".join([one["mode"]] * len(rides))
            ends = {"origin_stop": rides[0][1], "destination_stop": rides[-1][2], "is_travel": True}
            chains.append(one | ends | {"stages": len(rides), "routes": routes, "modes": modes})
    stops = {stop for one in journeys for ride in one["rides"] for stop in ride[1:] if stop}
    load(db, SERVICE_DAYS, DAYS)
    load(
        db, STOP_ZONES, [{"stop_id": stop, "zone": stop[0], "zone_name": f"{stop[0]} town"} for stop in stops]
    )
    load(db, RIDER_SEGMENTS, [{"rider_id": rider, "segment": "commuter"} for rider in commuters])
    load(
        db,
        BOARDING_SCALES,
        [{"day_type": "off", "mode": "bus", "route_id": r, "stop_id": s, "scale": x} for r, s, x in scales],
    )
    for table, rows in [(CALIBRATED_STAGES, stages), (TRAVEL_CHAINS, chains), (COMPLETED_CHAINS, chains)]:
        load(db, table, only(table, rows))
    for table, rows in zip((STOP_OD_MATRIX, OD_MATRIX), count_trips(db, DemandSettings()), strict=True):
        keep(db, table, rows)
        assert broken_rules(db, table) == set()


def cells(db, column="trips", by="ifnull(origin_zone, '?') || ifnull(destination_zone, '?')"):
    sums = f"select {by}, sum({column}) from od_matrix group by all having sum({column}) <> 0"
    return pytest.approx(dict(db.sql(sums).fetchall()), abs=1e-3)


def test_trips_are_those_of_the_average_complete_day_of_each_type(db):
    journeys = [
        journey("7 A1 B", day=6, purpose="work"),
        journey("7 A2 C", "9 C B", day=7, purpose="work", source="habit"),
        journey("7 B A1", hour=17),
        journey("7 A1 B", day=8, traveller="no_card"),
    ]
    build(db, journeys, commuters=[1])
    assert db.sql("""
        select day_type, period, purpose, origin_zone_name,
            trips, recorded_trips, inferred_trips, commuter_trips
        from od_matrix order by all
    """).fetchall() == [
        ("off", "evening_peak", None, "B town", 1, 1, 0, 0),
        ("working", "morning_peak", "work", "A town", 1, 0.5, 0.5, 0.5),
    ]
    assert len(db.table("stop_od_matrix")) == 3


def test_unknown_ends_are_shared_like_the_known_ones_of_their_route_and_stop(db):
    known = [journey("7 A B")] * 30 + [journey("7 A C")] * 10 + [journey("9 A D")] * 40
    build(db, known + [journey("7 A ?")] * 8 + [journey("9 E A", "7 A ?")] * 4 + [journey("7 ? C")])
    shared = cells(db, "scaled_trips").expected
    assert [shared[pair] for pair in ("AB", "AC", "EB", "EC")] == pytest.approx([6, 3, 3, 1], abs=0.1)
    assert "AD" not in shared
    assert db.sql("select count(commuter_trips) from od_matrix").fetchall() == [(0,)]


def test_with_no_known_end_riders_alight_where_the_routes_other_riders_board(db):
    gates = [journey("1 ? ?", mode="metro")]
    build(db, [journey("7 A ?")] * 4 + [journey("7 B ?")] * 3 + [journey("7 C ?"), *gates])
    assert cells(db) == {"AB": 3, "AC": 1, "BA": 2.4, "BC": 0.6, "CA": 4 / 7, "CB": 3 / 7, "??": 1}


def test_fares_with_no_rider_count_and_are_shown_apart(db):
    others = [journey("7 A B", traveller="companion"), journey("7 ? ?", traveller="no_card", passengers=2)]
    build(db, [journey("7 A B", passengers=3), *others], commuters=[0])
    assert cells(db, "riderless_trips") == {"AB": 4, "BA": 1}
    assert cells(db, "commuter_trips") == {"AB": 1}


def test_a_journey_is_scaled_by_the_mean_factor_of_its_rides(db):
    journeys = [journey("7 A B"), journey("7 A B", "9 B C"), journey("7 A B", traveller="no_card")]
    build(db, journeys, scales=[("7", "A", 2), ("9", None, 1.5)])
    assert cells(db) == {"AB": 4, "AC": 1.75}
    assert cells(db, "expansion_trips") == {"AB": 2, "AC": 0.75}


def test_a_large_network_is_sampled_and_each_zone_keeps_its_due(db, monkeypatch):
    monkeypatch.setattr(sharing, "SPARE_CELLS", 1)
    monkeypatch.setattr(sharing, "MAX_LINE_STOPS", 20)
    build(db, [journey(f"7 {zone}{n} ?") for zone, stops in [("A", 150), ("B", 50)] for n in range(stops)])
    assert len(db.table("stop_od_matrix")) == 200
    assert cells(db, by="destination_zone").expected == pytest.approx({"A": 150, "B": 50}, abs=2)
