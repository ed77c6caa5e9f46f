from datetime import date

import pytest
from pydantic import ValidationError

from pt_pipeline.settings.chains import CalendarSettings
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline_tests.chains.may import faults, judge
from pt_pipeline_tests.support import broken_rules

APRIL = -29
ALL_DAY = range(6, 23)
LOST_OPERATOR = "day < 20 or route is null or route not in ('1', '2')"


def steps(days):
    return {number: day["step"] for number, day in days.items() if day["step"]}


def may(day):
    return date(2019, 5, day)


@pytest.mark.parametrize("country", [None, "CN"], ids=["after working days", "after holidays"])
@pytest.mark.parametrize(
    ("kept", "fault"),
    [("hour < 14", "hours_short"), ("hour < 19", "hours_short"), ("rider // 5 % 10 < 3", "day_short")],
)
def test_an_export_that_breaks_on_the_fifth_day_stays_broken(db, country, kept, fault):
    days = judge(db, f"day < 5 or {kept}", riders=500, hours=ALL_DAY, country=country)
    assert faults(days) == dict.fromkeys(range(5, 32), fault)
    assert list(steps(days)) == [5]


@pytest.mark.parametrize(
    ("kept", "fault"),
    [("hour < 15", "hours_short"), ("rider // 5 % 10 < 3", "day_short"), ("modes <> 'metro'", "mode_short")],
)
@pytest.mark.parametrize("since", [1, -10])
def test_a_whole_month_is_held_against_the_one_before(db, kept, fault, since):
    days = judge(db, f"day < {since} or {kept}", riders=1000, since=APRIL)
    assert faults(days) == dict.fromkeys(range(1, 32), fault)
    assert list(steps(days)) == [1]


@pytest.mark.parametrize(
    "april", ["day not between -22 and -10 or rider < 200", "day = 0 and rider = 0"], ids=["outage", "strays"]
)
def test_last_months_faults_hide_no_step(db, april):
    days = judge(db, f"if(day < 1, {april}, day < 5 or rider // 5 % 10 < 3)", riders=1000, since=APRIL)
    assert set(faults(days)) == set(range(5, 32))


def test_the_first_day_of_a_month_is_judged_by_the_last_month(db):
    assert faults(judge(db, "day < 1 or day = 1 and rider < 80", since=APRIL))[1] == "day_short"


@pytest.mark.parametrize(
    "delivered",
    [
        pytest.param("true", id="nothing changes"),
        pytest.param("day > 0 or rider < 200", id="last month was short"),
        pytest.param("day between -2 and 0 or rider % 2 = 0", id="last month ended in a festival"),
        pytest.param("day < 1 or rider % 6 > 0", id="the season is quieter"),
        pytest.param(
            "isodow(service_date) in (5, 6) or hour < 18", id="evenings run on Fridays and Saturdays"
        ),
    ],
)
def test_ordinary_months_stay_complete(db, delivered):
    assert faults(judge(db, delivered, riders=1000, since=APRIL)) == {}


def test_lost_routes_are_named(db):
    days = judge(db, LOST_OPERATOR, riders=700)
    assert steps(days) == {
        20: "On 20 May, rides fall from 2,100 to 1,626 on a working day, mostly on route 1, route 2."
    }
    assert (faults(days), broken_rules(db, SERVICE_DAYS)) == ({}, {"steps_are_ruled_on"})


def test_a_new_route_is_named(db):
    [(day, step)] = steps(judge(db, "day >= 13 or route is distinct from '3'", riders=700)).items()
    assert (day, "rides rise" in step, step.endswith("mostly on route 3.")) == (13, True, True)


def test_a_renumbered_route_is_no_step(db):
    assert steps(judge(db, "route is distinct from if(day < 13, '3', '4')", riders=700)) == {}


def test_the_analyst_can_rule_that_rides_were_lost(db):
    days = judge(db, LOST_OPERATOR, riders=700, partial_days=[(may(20), may(31))])
    assert faults(days) == dict.fromkeys(range(20, 32), "ruled_partial")
    assert not broken_rules(db, SERVICE_DAYS)


def test_after_a_true_change_days_are_judged_among_themselves(db):
    delivered = "(day < 13 or rider // 5 % 10 < 3) and (day <> 22 or hour < 15)"
    days = judge(db, delivered, riders=1000, since=APRIL, service_changes=[may(13)])
    assert (faults(days), steps(days)) == ({22: "hours_short"}, {})


def test_a_day_that_is_ruled_complete_counts_and_says_why(db):
    days = judge(db, "day <> 8 or rider < 100", complete_days=[may(8)])
    assert faults(days) == {}
    assert days[8]["note"].endswith("It counts because calendar.complete_days has it.")


def test_rulings_that_contradict_each_other_are_refused():
    with pytest.raises(ValidationError, match="2019-05-09 is in both"):
        CalendarSettings(complete_days=[(may(1), may(10))], partial_days=[may(9)])
