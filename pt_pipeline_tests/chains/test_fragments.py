import pytest

from pt_pipeline.chains.service_days import judge_days
from pt_pipeline.chains.volumes import count_rides
from pt_pipeline.settings.chains import CalendarSettings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import DAY_VOLUMES, TRAVEL_CHAINS
from pt_pipeline.tables.problems import FAILED_DAYS
from pt_pipeline_tests.chains.may import faults, judge
from pt_pipeline_tests.chains.town import metro
from pt_pipeline_tests.support import DAY, MONTH, keep, load

WHOLE, ENTRY, EXIT = metro("A 08:00", "B 08:20"), metro("A 08:00"), metro("", "B 18:20")


@pytest.mark.parametrize(
    ("rides", "note"),
    [
        ([WHOLE] * 6 + [ENTRY, EXIT] * 97, "Only 3% of metro rides have both an entry and an exit."),
        ([WHOLE] * 190 + [ENTRY, EXIT] * 5, None),
        ([ENTRY] * 200, None),
        ([WHOLE] * 60 + [ENTRY] * 140, None),
    ],
    ids=["a fragment", "a few lost taps", "no exit gates", "exit gates at some stations"],
)
def test_a_lone_day_is_judged_by_its_paired_taps(db, rides, note):
    load(db, CALIBRATED_STAGES, rides)
    keep(db, DAY_VOLUMES, count_rides(db, DAY))
    load(db, DAY_VOLUMES, name="previous_day_volumes")
    load(db, TRAVEL_CHAINS, [{"service_date": DAY}])
    load(db, FAILED_DAYS)
    day = judge_days(db, MONTH, None, CalendarSettings()).set_index("service_date").loc[DAY]
    assert (day.status, day.dropna().get("note")) == ("partial" if note else "complete", note)


def test_two_hours_of_a_large_network_are_a_fragment(db):
    assert judge(db, "day = 8", riders=6000, hours=(9, 10))[8]["note"] == "Its rides stop by 11:00."


def test_a_day_that_lost_its_exits_is_partial(db):
    assert faults(judge(db, exits="day <> 8")) == {8: "taps_unpaired"}


@pytest.mark.parametrize(
    ("hours", "note"),
    [
        (range(6, 14), "Its rides stop by 14:00."),
        (range(12, 23), "Its rides do not begin until 12:00."),
        (range(7, 18), None),
        ((7, 8, 14, 15), None),
    ],
    ids=["cut at 14:00", "begun at noon", "a daytime network", "school buses"],
)
def test_days_that_are_all_alike_are_judged_by_their_shape(db, hours, note):
    assert judge(db, hours=hours)[8]["note"] == note
