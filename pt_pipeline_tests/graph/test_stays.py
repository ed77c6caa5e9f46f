import pytest

from pt_pipeline_tests.chains.town import STOP_ROWS
from pt_pipeline_tests.graph.diaries import MAY, WEEKDAYS, boardings_only, chain, commute, on

NIGHTS = WEEKDAYS[:-1]
NIGHT_SHIFTS = [*on(NIGHTS, ("A 21:30", "C 22:00")), *on([day + 1 for day in NIGHTS], ("C 06:00", "A 06:30"))]


def summary(rider):
    return rider.home_stop, rider.anchor_stop, round(rider.anchor_day_rate * 31), rider.anchor_stay_hours


@pytest.mark.parametrize(
    ("chains", "expected"),
    [
        pytest.param(commute(), ("A", "C", 23, 9), id="office worker"),
        pytest.param(commute([1]), ("A", "C", 1, 9), id="one day"),
        pytest.param(NIGHT_SHIFTS, ("A", "C", 22, 8), id="night worker"),
        pytest.param(
            boardings_only(NIGHT_SHIFTS), ("A", "C", 22, (510 - 20) / 60), id="night worker's boardings"
        ),
        pytest.param(
            on(WEEKDAYS, ("A 16:30", "C 17:00"), ("C 25:00", "A 25:30")), ("A", "C", 23, 8), id="late shift"
        ),
        pytest.param(
            on(MAY, ("A 07:00", "C 07:30"), ("C 20:00", "A 20:30")),
            ("A", "C", 31, 12.5),
            id="more work than rest",
        ),
        pytest.param(
            on(MAY, ("A 07:00", "B 07:20"), ("B 09:30", "A 09:50")),
            ("A", None, 0, 0),
            id="mornings in the park",
        ),
        pytest.param(on(WEEKDAYS, ("A 07:30", "C 08:00")), ("A", None, 0, 0), id="a lift home"),
        pytest.param(on(WEEKDAYS, ("C 17:00", "A 17:30")), ("A", None, 0, 0), id="a lift to work"),
        pytest.param(
            on(
                WEEKDAYS,
                ("A 08:30", "C 09:00"),
                ("C 12:00", "D 12:15"),
                ("D 13:00", "C 13:15"),
                ("C 16:15", "A 16:45"),
            ),
            ("A", "C", 23, 6),
            id="out for lunch",
        ),
        pytest.param(
            [*commute(range(1, 11)), chain(11, "A 09:00", "E 10:00"), chain(31, "E 15:00", "A 16:00")],
            ("A", "C", 10, 9),
            id="a long holiday",
        ),
    ],
)
def test_home_anchor_days_and_hours(rider, chains, expected):
    assert summary(rider(chains)) == expected


def test_work_at_two_sites_counts_in_full_as_days_away(rider):
    found = rider([*commute([1, 2, 3]), *on([6, 7], ("A 07:00", "E 08:00"), ("E 19:00", "A 20:00"))])
    assert (found.anchor_stop, found.anchor_day_rate, found.away_day_rate) == ("C", 3 / 31, 5 / 31)


def test_a_feeder_bus_without_stops_does_not_move_home_to_work(rider):
    assert summary(rider(on(WEEKDAYS, ("? 07:30", "C 08:00"), ("C 17:00",)))) == (None, "C", 23, 9)


def test_work_at_an_unknown_place_still_counts(rider):
    assert summary(rider(on(WEEKDAYS, ("A 07:30",), ("? 17:00", "A 17:30")))) == ("A", None, 23, 9)


def test_the_ride_is_no_part_of_a_stay_even_where_its_end_is_unknown(rider):
    outings = on(MAY, ("A 08:00", "E 08:55"), ("E 12:15", "A 13:10"))
    assert rider(boardings_only(outings)).anchor_day_rate == rider(outings).anchor_day_rate == 0


def test_a_taxi_home_makes_no_night_at_the_restaurant(rider):
    found = rider([*commute([1, 2, 3]), *on([1, 2], ("A 19:00", "E 19:30"))])
    assert (summary(found), found.away_day_rate) == (("A", "C", 3, 9), 3 / 31)


@pytest.mark.parametrize("listed", [[], ["A", "C"]], ids=["no stop list", "two stops missing from it"])
def test_an_unknown_distance_is_no_sign_of_a_move(rider, listed):
    each_kerb = on(WEEKDAYS, ("A 07:30", "C 08:00"), ("C2 17:00", "A2 17:30"))
    stops = [row for row in STOP_ROWS if row["stop_id"] in listed]
    assert summary(rider(each_kerb, stops=stops)) == ("A", "C2", 23, 9)
