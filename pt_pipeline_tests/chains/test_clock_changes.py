from datetime import date

import pytest

from pt_pipeline_tests.chains.town import bus
from pt_pipeline_tests.support import DAY

# London's clocks jump from 01:00 to 02:00 in the night after the first, and back after the second.
SPRING, AUTUMN = date(2019, 3, 30), date(2019, 10, 26)


def on(day, ride):
    return {
        name: value + (day - DAY) if name.endswith("_time") and value else value
        for name, value in ride.items()
    }


@pytest.mark.parametrize(
    ("day", "first", "second", "wait"),
    [
        pytest.param(SPRING, ("24:30", "24:55"), ("26:05", "26:20"), 10, id="over the lost hour"),
        pytest.param(AUTUMN, ("24:50", "25:55"), ("25:05", "25:20"), 10, id="into the repeated hour"),
        pytest.param(AUTUMN, ("25:35", "25:55"), ("25:05", "25:20"), 10, id="the second seems the earlier"),
        pytest.param(AUTUMN, ("25:50", "25:10"), ("25:25", "26:05"), 15, id="a ride ends before it begins"),
        pytest.param(AUTUMN, ("25:05", "25:20"), ("25:30", "25:50"), 10, id="both in one pass of the hour"),
        pytest.param(AUTUMN, ("25:30", "25:55"), ("26:05", "26:20"), 10, id="out of the repeated hour"),
    ],
)
def test_a_transfer_across_a_clock_change_links(link, day, first, second, wait):
    rides = [bus("7", f"A {first[0]}", f"B {first[1]}"), bus("9", f"B {second[0]}", f"C {second[1]}")]
    [chain] = link(*(on(day, ride) for ride in rides), timezone="Europe/London")
    assert (chain["routes"], chain["transfer_minutes"]) == ("7>9", wait)
    assert chain["depart_time"] == on(day, rides[0])["board_time"]


def test_the_repeated_hour_counts_in_a_gap(link):
    rides = [bus("7", "A 24:30", "B 24:55"), bus("9", "B 26:05", "C 26:20")]
    chains = link(*(on(AUTUMN, ride) for ride in rides), timezone="Europe/London", max_wait_minutes=90)
    assert [chain["routes"] for chain in chains] == ["7", "9"]
