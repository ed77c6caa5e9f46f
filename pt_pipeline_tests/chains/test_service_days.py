import pytest

from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline_tests.chains.may import faults, judge
from pt_pipeline_tests.support import broken_rules


def test_quiet_weekends_are_complete(db):
    days = judge(db)
    assert (len(days), faults(days), days[6]["chains"], days[6]["note"]) == (31, {}, 600, None)
    assert not broken_rules(db, SERVICE_DAYS)


@pytest.mark.parametrize(
    ("delivered", "fault", "note"),
    [
        ("rider = 0", "stray_rows", "Only 3 rides, against 600 on the busiest day."),
        ("rider < 100", "day_short", "Only 300 rides, against 600 on a usual working day."),
        ("rider < 40", "day_short", "Only 120 rides, against 600 on a usual working day."),
        ("hour < 15", "hours_short", "Only 0 rides from 18:00 to 21:00, against 200 on a usual working day."),
        ("modes <> 'metro'", "mode_short", "Only 0 metro rides, against 120 on a usual working day."),
        (
            "modes <> 'metro' or rider < 75",
            "mode_short",
            "Only 45 metro rides, against 120 on a usual working day.",
        ),
    ],
)
def test_a_day_delivered_in_part_says_what_it_lacks(db, delivered, fault, note):
    days = judge(db, f"day <> 8 or {delivered}")
    assert (faults(days), days[8]["note"]) == ({8: fault}, note)


def test_half_a_sunday_is_partial(db):
    assert faults(judge(db, "day <> 12 or rider < 30")) == {12: "day_short"}


def test_strays_on_most_days_do_not_become_the_norm(db):
    assert faults(judge(db, "day <= 4 or rider = 0")) == dict.fromkeys(range(5, 32), "stray_rows")


def test_a_mode_that_is_gone_for_most_of_the_month_is_missed(db):
    assert faults(judge(db, "day <= 7 or modes <> 'metro'", 500)) == dict.fromkeys(range(8, 32), "mode_short")


@pytest.mark.parametrize(
    "delivered",
    [
        pytest.param("day <> 8 or modes <> 'ferry'", id="a minor mode stops"),
        pytest.param("isodow(service_date) <> 5 or rider < 1000", id="Fridays are always quiet"),
        pytest.param("day between 7 and 9 or rider % 2 = 0", id="a festival doubles three days"),
        pytest.param("rider < 2 and hour = 8", id="every day is tiny"),
        pytest.param("day = 8 or modes <> 'metro'", id="a mode runs for one event"),
        pytest.param("isodow(service_date) < 7 or modes <> 'metro'", id="a mode never runs on Sundays"),
    ],
)
def test_ordinary_changes_of_service_leave_days_complete(db, delivered):
    assert faults(judge(db, delivered, riders=2000)) == {}


def test_a_few_riders_may_stay_at_home_by_chance(db):
    assert faults(judge(db, "day <> 8 or rider = 0", riders=4)) == {}


def test_half_a_month_breaks_no_rule(db):
    assert faults(judge(db, "day <= 15")) == dict.fromkeys(range(16, 32), "missing")
    assert not broken_rules(db, SERVICE_DAYS)


def test_a_day_of_the_week_without_service_breaks_no_rule(db):
    assert faults(judge(db, "isodow(service_date) < 7")) == dict.fromkeys([5, 12, 19, 26], "no_service")
    assert not broken_rules(db, SERVICE_DAYS)


@pytest.mark.parametrize(
    ("delivered", "failed", "status"),
    [
        pytest.param("day <= 10 and day <> 5", [], "no_service", id="past the days delivered"),
        pytest.param("day <= 4", [], "missing", id="no Sunday has come yet"),
        pytest.param("day <> 26", [], "missing", id="other Sundays have rides"),
        pytest.param("day <= 10 and day <> 5", [5], "missing", id="the only Sunday failed"),
    ],
)
def test_an_empty_sunday(db, delivered, failed, status):
    assert judge(db, delivered, failed=failed)[26]["status"] == status


@pytest.mark.parametrize("last_full", [5, 10, 14])
def test_a_collapsed_feed_does_not_become_the_norm(db, last_full):
    assert set(faults(judge(db, f"day <= {last_full} or rider < 20"))) == set(range(last_full + 1, 32))


def test_a_quiet_week_costs_only_its_own_days(db):
    assert set(faults(judge(db, "day not between 13 and 17 or rider < 40"))) == set(range(13, 18))


def test_a_month_without_rides_is_all_missing(db):
    assert faults(judge(db, "false")) == dict.fromkeys(range(1, 32), "missing")


def test_a_blocked_day_counts_if_it_has_its_last_good_data(db):
    days = judge(db, "day <> 9", failed=[8, 9])
    assert [(day["status"], day["note"]) for day in days.values() if day["is_blocked"]] == [
        ("complete", "The latest build of raw_afc failed, so the day has its last good data."),
        ("missing", "The latest build of raw_afc failed, so the day has no data."),
    ]


def test_a_month_of_cash_fares_is_complete(db):
    assert faults(judge(db, "isodow(service_date) < 7", cards="false")) == dict.fromkeys(
        [5, 12, 19, 26], "no_service"
    )


@pytest.mark.parametrize(
    ("delivered", "cards", "short"),
    [
        pytest.param("true", "day <> 8", [8], id="one day has none"),
        pytest.param("true", "day <> 8 or rider < 100", [8], id="one day has half"),
        pytest.param("day <= 4", "day <> 4", [4], id="the only Saturday has none"),
        pytest.param("true", "day <= 2", range(3, 32), id="most days have none"),
    ],
)
def test_a_day_that_lost_its_cards_is_partial(db, delivered, cards, short):
    found = {
        day: fault for day, fault in faults(judge(db, delivered, cards=cards)).items() if fault != "missing"
    }
    assert found == dict.fromkeys(short, "cards_short")
