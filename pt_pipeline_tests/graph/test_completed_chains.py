import pytest

from pt_pipeline_tests.graph.diaries import MAY, WEEKDAYS, boardings_only, chain, commute, on

USUAL_DAYS, LAST_DAY = WEEKDAYS[:-1], WEEKDAYS[-1]


def of_last_day(month, *columns):
    rows = [row for row in month.completed_chains if row["service_date"].day == LAST_DAY]
    return [tuple(row[column] for column in columns) for row in rows]


def test_what_the_day_gave_is_kept(build):
    inferred = {"destination_source": "inferred", "destination_confidence": 0.83}
    month = build([chain(LAST_DAY, "A 08:00", "C 08:30"), chain(LAST_DAY, "C 17:00", "A", **inferred)])
    assert of_last_day(month, "destination_stop", "destination_source", "confidence") == [
        ("C", "recorded", 1),
        ("A", "inferred", 0.83),
    ]


def test_only_travel_on_complete_days_is_there(build):
    chains = [*commute([1, 2]), chain(1, "A 20:00", "A 20:05", is_travel=False)]
    assert len(build(chains, complete=[1]).completed_chains) == 2


@pytest.mark.parametrize(("lone", "expected"), [("A 07:40", ("C", "work")), ("C 17:10", ("A", "home"))])
def test_a_lone_boarding_goes_where_the_rider_usually_does(build, lone, expected):
    month = build([*commute(USUAL_DAYS), chain(LAST_DAY, lone)])
    [(*found, source, confidence)] = of_last_day(
        month, "destination_stop", "purpose", "destination_source", "confidence"
    )
    assert (tuple(found), source) == (expected, "habit")
    assert 0.95 < confidence <= 1


def test_the_route_chooses_between_habits(build):
    def by(route):
        return {"modes": "bus", "routes": route}

    usual = [*commute(USUAL_DAYS, **by("7")), *on([4, 11, 18], ("A 08:00", "E 09:00"), **by("9"))]
    month = build([*usual, chain(LAST_DAY, "A 07:40", **by("9"))])
    assert of_last_day(month, "destination_stop") == [("E",)]


def test_two_habits_that_fit_alike_halve_the_confidence(build):
    usual = [*on(range(1, 11), ("A 08:00", "C 08:30")), *on(range(11, 21), ("A 08:00", "E 08:30"))]
    chains = [*usual, chain(LAST_DAY, "A 08:00")]
    assert of_last_day(build(chains), "confidence") == [(0.5,)]
    assert of_last_day(build(chains, min_habit_confidence=0.6), "destination_stop") == [(None,)]


def test_a_rider_who_is_only_ever_seen_at_one_place_has_no_destination(build):
    month = build([*on(USUAL_DAYS, ("A 08:00",)), chain(LAST_DAY, "A2 08:00")])
    found = of_last_day(month, "destination_stop", "destination_source", "confidence", "purpose")
    assert found == [(None, "missing", None, None)]


@pytest.mark.parametrize(
    ("chains", "expected"),
    [
        pytest.param(commute(), "work", id="a commuter"),
        pytest.param(boardings_only(commute()), "work", id="from boardings alone"),
        pytest.param(commute(card_type="student"), "study", id="a pupil"),
        pytest.param(commute([LAST_DAY]), "other", id="one day out"),
        pytest.param(on(MAY, ("A 07:00", "B 07:20"), ("B 09:30", "A 09:50")), "other", id="the park"),
        pytest.param(
            [*commute(USUAL_DAYS), *on([LAST_DAY], ("A 14:00", "C 14:30"), ("C 16:00", "A 16:30"))],
            "other",
            id="shopping near work",
        ),
    ],
)
def test_purposes_out_and_back(build, chains, expected):
    assert of_last_day(build(chains), "purpose") == [(expected,), ("home",)]


def test_a_flagged_card_keeps_its_stops_but_has_no_purposes(build):
    month = build(commute(), max_chains_per_card=5)
    assert of_last_day(month, "origin_stop", "destination_stop", "purpose")[0] == ("A", "C", None)


def test_the_shares_count_every_journey_by_its_source(build):
    month = build([*commute([1]), chain(2, "A 07:30"), chain(2, "E 09:00", rider_id=2)])
    shares = {row["destination_source"]: (row["chains"], row["share"]) for row in month.destination_shares}
    assert shares == {"recorded": (2, 0.5), "habit": (1, 0.25), "missing": (1, 0.25)}
