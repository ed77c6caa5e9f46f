import math

import pytest

from pt_pipeline.tables.graph import EXTENDED_FEATURES, INDICATORS, PAPER_FEATURES
from pt_pipeline_tests.graph.diaries import MAY, WEEKDAYS, boardings_only, chain, commute, on
from pt_pipeline_tests.support import broken_rules


def values(rider, names=PAPER_FEATURES):
    return {name: getattr(rider, name) for name in names}


def test_a_hand_worked_rider(rider):
    found = rider(
        [
            *commute([1, 2], distance_m=5000),
            chain(3, "A2 09:30", "C 10:10", distance_m=7000),  # late, and a longer way
            chain(3, "C 17:00", "E 17:30", distance_m=8000),
            chain(4, "A 13:00", "B 13:20", distance_m=3000),  # a Saturday
            chain(4, "B 14:00", "A 14:20", distance_m=3000),
        ]
    )
    visits = [4, 3, 1, 1]  # days at A, C, E and B
    assert values(found, PAPER_FEATURES + EXTENDED_FEATURES) == pytest.approx(
        {
            "atd": 4,
            "ant": 8,
            "odcn": 4,
            "rc": 6 / 8,
            "dtc": 7,
            "tpf": 2 / 5,
            "tse": -sum(n / 9 * math.log2(n / 9) for n in visits),
            "anchor_day_rate": 3 / 31,
            "away_day_rate": 3 / 31,
            "one_way_day_rate": 0,
            "anchor_stay_hours": 9,
            "working_day_share": 6 / 8,
            "first_departure_spread_hours": 1,
        }
    )
    assert (found.home_stop, found.anchor_stop, found.known_end_share) == ("A", "C", 1)


def test_one_ride(rider):
    found = rider([chain(1, "A 08:00", "C 08:30")])
    assert values(found) == {"atd": 1, "ant": 1, "odcn": 2, "rc": 0, "dtc": 2, "tpf": 0, "tse": 1}
    assert (found.home_stop, found.anchor_stop, found.first_departure_spread_hours) == ("A", None, None)


def test_one_place(rider):
    found = rider([chain(1, "A 08:00", "A2 08:05")])
    assert (found.odcn, found.tse, found.rc) == (1, 0, 0)


def test_two_journeys_within_one_place_are_a_round_trip(rider):
    assert rider([chain(1, "A 08:00", "A2 08:05"), chain(1, "A2 10:00", "A 10:05")]).rc == 1


def test_a_return_on_the_next_day_is_no_return(rider):
    assert rider([chain(1, "A 08:00", "C 08:30"), chain(2, "C 08:00", "A 08:30")]).rc == 0


def test_ratios_count_known_ends_only(rider):
    found = rider([*commute([1]), chain(2, "A 08:00")])
    assert (found.ant, found.rc, found.known_end_share) == (3, 1, 5 / 6)


def test_a_rider_without_places_has_counts_but_no_ratios(rider):
    found = rider(on([1, 2], ("? 08:00",), ("? 17:00",)))
    assert values(found) == {"atd": 2, "ant": 4, "odcn": 0, "rc": None, "dtc": 2, "tpf": 0, "tse": None}
    assert (found.home_stop, found.known_end_share) == (None, 0)


def test_one_way_days_count_on_the_commonest_pair(rider):
    lifts_home = on([1, 2, 3], ("A 07:30", "C 08:00"))
    assert rider([*lifts_home, chain(4, "B 11:00", "A 11:20"), *commute([6])]).one_way_day_rate == 3 / 31


def test_a_night_at_the_anchor_is_not_also_a_one_way_day(rider):
    found = rider(on([3, 10, 17], ("A 20:00", "C 20:30")) + on([4, 11, 18], ("C 10:00", "A 10:30")))
    assert (found.anchor_day_rate, found.one_way_day_rate, found.routine_days) == (3 / 31, 0, 3)


@pytest.mark.parametrize(
    ("stop", "routes", "days"),
    [
        ("A", "123", 1),
        ("?", "123", 1),
        ("A", "777", 3),
        ("?", "777", 3),
        ("A", [None] * 3, 3),
        ("?", [None] * 3, 0),
    ],
)
def test_routes_tell_lone_journeys_with_an_unknown_end_apart(rider, stop, routes, days):
    lone = [chain(day, f"{stop} 09:00", routes=route) for day, route in zip([2, 9, 14], routes, strict=True)]
    assert rider(lone).one_way_day_rate == days / 31


def test_routine_days_are_not_scaled_up(rider):
    found = rider([*commute([1, 8]), chain(9, "A 07:30", "C 08:00")], complete=range(1, 11))
    assert (found.anchor_day_rate, found.routine_days) == (pytest.approx(2 * 23 / 8 / 31), 3)


def test_days_without_service_are_not_made_up_for(rider):
    sundays = {5, 12, 19, 26}
    found = rider(commute([4, 11, 18, 25]), complete=set(MAY) - sundays, no_service=sundays)
    assert (found.atd, found.anchor_day_rate) == (4, 4 / 31)


def test_path_fixity_is_unknown_where_paths_cannot_be_told_apart(rider):
    assert rider(commute()).tpf is None


@pytest.mark.parametrize(
    "chains",
    [
        pytest.param([chain(1, "C 08:00", "C 08:05", is_travel=False)], id="in and out of a station"),
        pytest.param(commute([2]), id="on a partial day"),
    ],
)
def test_a_rider_with_no_chain_that_counts_still_has_a_row(rider, db, chains):
    found = rider(chains, complete=[1])
    assert (found.chains, found.atd, found.odcn, found.dtc, found.card_type) == (0, 0, 0, None, "adult")
    assert not broken_rules(db, INDICATORS)


def test_counts_scale_up_working_and_other_days_apart(rider):
    found = rider([*commute([1, 2, 3]), chain(4, "A 10:00", "B 10:30")], complete=range(1, 8))
    assert (found.chains, found.atd) == (7, pytest.approx(3 * 23 / 5 + 8 / 2))
    assert found.ant == pytest.approx(6 * 23 / 5 + 8 / 2)


@pytest.mark.parametrize("complete", [range(1, 15), range(10, 21), set(MAY) - {8, 9}, WEEKDAYS])
def test_a_part_month_gives_a_regular_rider_the_whole_months_features(rider, complete):
    whole = values(rider(commute()), EXTENDED_FEATURES)
    assert values(rider(commute(), complete=complete), EXTENDED_FEATURES) == pytest.approx(whole)


def test_boardings_alone_change_only_the_stays_length(rider):
    whole = values(rider(commute()), EXTENDED_FEATURES)
    found = rider(boardings_only(commute()))
    assert values(found, EXTENDED_FEATURES) == pytest.approx({**whole, "anchor_stay_hours": 9.5 - 5 / 15})
    assert (found.home_stop, found.anchor_stop, found.known_end_share) == ("A", "C", 0.5)


@pytest.mark.parametrize(("stages", "expected"), [(1, "adult"), (2, "student"), (3, "student")])
def test_a_rider_has_the_card_type_of_most_rides(rider, stages, expected):
    assert (
        rider([*commute([1]), chain(2, "A 08:00", card_type="student", stages=stages)]).card_type == expected
    )


def test_a_card_past_the_limit_is_flagged_and_not_clustered(build, db):
    graph = build([*commute(), *commute(WEEKDAYS[1:], rider_id=2)], max_chains_per_card=44)
    assert [(row["is_flagged"], row["ant"], row["odcn"]) for row in graph.indicators] == [
        (True, 46, 0),
        (False, 44, 2),
    ]
    assert broken_rules(db, INDICATORS) == {"cards_personal"}


def test_a_number_that_is_often_shared_is_nobodys_on_its_quiet_days_too(build):
    shared = [{"rider_id": 1}, {"rider_id": 2}]
    graph = build([*commute(), *commute(WEEKDAYS[:2], rider_id=2)], shared=shared)
    assert [row["rider_id"] for row in graph.indicators] == [1]
