import pytest

from pt_pipeline_tests.chains.town import bus


@pytest.mark.parametrize(
    ("rides", "expected"),
    [
        pytest.param([("A 08:00", "B"), ("B2 08:00", "C")], ("A", "C"), id="the stops join up"),
        pytest.param([("C 08:00", "B2"), ("B 08:00", "A")], ("C", "A"), id="they join up the other way"),
        pytest.param([("A 08:00", "B 08:00"), ("D 08:00", "C 09:00")], ("A", "C"), id="one ends first"),
        pytest.param([("A 08:00", "B"), ("D 08:00", "C")], (None, None), id="nothing says"),
        pytest.param(
            [("A 08:00", "B"), ("A 08:00", "C")], ("A", None), id="the origin is the same either way"
        ),
    ],
)
def test_rides_with_one_time_have_only_the_order_that_the_data_gives(link, rides, expected):
    [chain] = link(*(bus(str(route), *ends) for route, ends in enumerate(rides)))
    assert (chain["origin_stop"], chain["destination_stop"]) == expected
    assert (chain["destination_source"] == "missing") == (expected[1] is None)


def test_a_transfer_follows_the_ride_that_is_none(link):
    [chain] = link(bus("9", "A 08:00", is_transfer=True), bus("7", "B 08:00"))
    assert (chain["origin_stop"], chain["routes"]) == ("B", "7>9")
