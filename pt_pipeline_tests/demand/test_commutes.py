from datetime import time

import pytest

from pt_pipeline.orchestration.assets.service import commutes, zone_commuting
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.graph import INDICATORS
from pt_pipeline.tables.results import RIDER_SEGMENTS
from pt_pipeline.tables.service import COMMUTES
from pt_pipeline_tests.demand.service_town import journeys, may, ride, rows_from

USUAL = {"home_stop": "A", "anchor_stop": "E", "anchor_day_rate": 0.7, "one_way_day_rate": 0.0}


def commutes_of(db, travel, days=None, unusual=None):
    """By rider. Each lives at A and works at E, 4 km away."""
    riders = {first["rider_id"] for _, first, *_ in travel}
    tables = {
        SERVICE_DAYS: days or may(),
        RIDER_SEGMENTS: [{"rider_id": rider, "segment": "commuter"} for rider in riders],
        INDICATORS: [{"rider_id": rider} | USUAL | (unusual or {}).get(rider, {}) for rider in riders],
    }
    return {row["rider_id"]: row for row in rows_from(db, commutes, tables | journeys(*travel))}


def on(*weekdays, but=()):
    """The days of May that fall on those weekdays; 0 is Monday."""
    return [day for day in range(1, 32) if (day + 1) % 7 in weekdays and day not in but]


def to_work(rider, days, hour="08"):
    return [("work", ride("7", f"A {hour}:00", f"E {hour}:20", day, rider)) for day in days]


def to_home(rider, days, hour="18"):
    return [("home", ride("7", f"E {hour}:00", f"A {hour}:20", day, rider)) for day in days]


def weeks(found):
    return {rider: (row["pattern"], row["days_per_week"], row["weekdays"]) for rider, row in found.items()}


def test_each_kind_of_week_has_its_pattern(db):
    working, week = on(0, 1, 2, 3, 4), "Mon Tue Wed Thu Fri"
    travel = [
        *to_work(1, working[::2]) + to_home(1, working),
        *to_work(2, on(1, 3)),
        *to_work(3, working, "21") + to_home(3, [day + 1 for day in working[:-1]], "06"),
        *to_work(4, working[:12], "05") + to_work(4, working[12:], "13"),
        *to_work(5, on(2, 3, 4, 5, 6)),
        *to_home(6, working),
        *to_work(7, on(0, 1, 2, 3, 4, 5)),
        *to_work(8, on(0, 1, 2, 3, 4, but=range(6, 20))),
        *[(None, ride("7", "A 08:00", "?", day, 9)) for day in working],
        *to_work(10, [14]),
        *[(None, ride("7", f"? {hour}:00", "?", day, 11)) for day in on(0, 2) for hour in ("08", "18")],
    ]
    unusual = {6: {"anchor_day_rate": 0.0, "one_way_day_rate": 0.7}}
    unusual |= {rider: {"anchor_stop": None} for rider in (9, 11)}
    assert weeks(commutes_of(db, travel, unusual=unusual)) == {
        1: ("full_week", 5, week),
        2: ("hybrid", 2, "Tue Thu"),
        3: ("shift", 5, week),
        4: ("shift", 5, week),
        5: ("shift", 5, "Wed Thu Fri Sat Sun"),
        6: ("one_way", 5, week),
        7: ("full_week", 6, f"{week} Sat"),
        8: ("full_week", 5, week),
        9: ("full_week", 4.9, None),
        10: ("hybrid", 1, "Tue"),
        11: ("hybrid", 2, "Mon Wed"),
    }


def test_an_errand_near_work_is_no_commute_and_a_journey_with_no_known_end_may_be_one(db):
    errands = to_work(1, on(5), "10") + to_home(1, on(5), "12")
    lifts = to_home(1, on(1), "12") + to_work(1, on(1), "13") + to_home(1, on(1))  # out to lunch and back
    unknown = [(None, ride("7", "A 08:00", "?", day)) for day in on(0)] + to_home(1, on(0))
    found = commutes_of(db, errands + lifts + unknown)
    assert weeks(found) == {1: ("hybrid", 2, "Mon Tue")}
    assert (found[1]["journeys"], found[1]["depart_time"]) == (4, time(8))


def test_another_weekend_holidays_and_missing_days_do_not_change_a_week(db):
    lost = [*on(0), 14]
    complete = [day for day in range(1, 32) if day not in lost]
    days = may(complete, weekend=(4, 5), holidays=[1, 2, 8], worked=[4])
    travel = to_work(1, [4, *on(6, 1, 2, 3, but=[1, 2, 8, 14])]) + to_work(2, on(6, 1, but=[14]))
    found = commutes_of(db, travel, days)
    assert weeks(found) == {1: ("full_week", 5, "Tue Wed Thu Sun"), 2: ("hybrid", 2.5, "Tue Sun")}
    assert [found[1][day] for day in ("monday", "wednesday", "saturday")] == [None, 1, 0]


def test_a_missing_time_is_estimated_from_like_rides_and_never_from_another_mode(db):
    def changing(rider, first, last):
        return "work", ride("8", *first, rider=rider), ride("9", *last, rider=rider)

    travel = [
        *to_work(1, range(6, 11)),
        ("work", ride("7", "C 13:00", "E 13:01")),  # back from lunch
        ("work", ride("7", "A 08:00", "?", rider=2)),
        ("work", ride("7", "A", "E 08:30", rider=3)),
        changing(4, ("A 08:00", "C"), ("C 08:25", "E")),
        ("work", ride("M", "A 08:00", "E", rider=5, mode="metro")),
        ("work", ride("M", "A 08:00", "E", rider=6, mode="metro")),
        *to_work(6, [7]),
    ]
    found = commutes_of(db, travel)
    columns = ("minutes", "estimated_share", "depart_time", "transfers", "distance_m")
    assert {rider: tuple(row[name] for name in columns) for rider, row in found.items()} == {
        1: (20, 0, time(8), 0, 4000),
        2: (20, 1, time(8), 0, 4000),
        3: (20, 1, time(8, 10), 0, 4000),
        4: (35, 1, time(8), 1, 4000),
        5: (None, None, time(8), 0, 4000),
        6: (None, None, time(8), 0, 4000),
    }


def test_a_mode_with_no_exits_is_timed_by_the_riders_who_go_on_by_bus(db):
    travel = [
        ("work", ride("8", "A 08:00", "B 08:05"), ride("9", "B 08:09", "E 08:30")),
        ("work", ride("M", "A 08:00", "C", rider=2, mode="metro"), ride("9", "C 08:10", "E 08:20", rider=2)),
        ("work", ride("M", "A 08:00", "E", rider=3, mode="metro")),
    ]
    assert commutes_of(db, travel)[3]["minutes"] == 12


def test_zones_give_times_only_where_nearly_every_commuter_has_one(db):
    def commuter(home, minutes, pattern="hybrid", transfers=0):
        usual = {"work_zone": "W", "days_per_week": 3, "monday": 0.5}
        return usual | {"home_zone": home, "minutes": minutes, "pattern": pattern, "transfers": transfers}

    people = [commuter("N", 45), commuter("N", 61, "shift", 1), commuter("S", 200), commuter("S", None)]
    rows = {(row["scope"], row["zone"]): row for row in rows_from(db, zone_commuting, {COMMUTES: people})}
    assert set(rows) == {("home", "N"), ("home", "S"), ("work", "W"), ("city", None)}
    north = {"commuters": 2, "hybrid": 1, "shift": 1, "transfer_share": 0.5, "monday": 0.5}
    north |= {"median_minutes": 53, "share_within_45": 0.5, "share_over_60": 0.5}
    assert north.items() <= rows["home", "N"].items()
    assert rows["home", "N"]["minutes_sd"] == pytest.approx(128**0.5, abs=1e-4)
    assert rows["home", "N"]["minutes_histogram"] == [int(band in (9, 13)) for band in range(1, 26)]
    for key in [("home", "S"), ("city", None)]:
        assert (rows[key]["median_minutes"], rows[key]["minutes_histogram"]) == (None, None)
