from datetime import datetime

import pytest

from pt_pipeline.tables.chains import TRANSFER_GAPS, TRAVEL_CHAINS
from pt_pipeline.tables.raw import STOPS
from pt_pipeline_tests.chains.town import bus, metro
from pt_pipeline_tests.support import DAY, broken_rules, load

TO_B = bus("7", "A 08:00", "B 08:20")
METRO_TO_B = metro("A 08:00", "B 08:20")


def ends(chains):
    return [(chain["origin_stop"], chain["destination_stop"]) for chain in chains]


def verdict(chains):
    """What became of the second of two rides."""
    return chains[1]["start_reason"] if len(chains) == 2 else "joins"


def test_a_chain_sums_up_its_rides(link, db):
    chains = link(
        bus("7", "A 08:00", "B 08:20", distance_m=3200),
        metro("B2 08:26", "C 08:40", distance_m=3700),
        bus("9", "C 08:44", "E 09:10", distance_m=8000),
    )
    assert chains == [
        {
            "service_date": DAY,
            "rider_id": 1,
            "card_type": "adult",
            "depart_time": datetime(2019, 5, 6, 8, 0),
            "arrive_time": datetime(2019, 5, 6, 9, 10),
            "origin_stop": "A",
            "destination_stop": "E",
            "destination_source": "recorded",
            "destination_confidence": None,
            "stages": 3,
            "modes": "bus>metro>bus",
            "routes": "7>?>9",
            "transfer_minutes": 10,
            "distance_m": 14900,
            "heading_deg": 0,
            "is_travel": True,
            "start_reason": "first_ride",
        }
    ]
    assert not broken_rules(db, TRAVEL_CHAINS) | broken_rules(db, TRANSFER_GAPS)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param(TO_B, bus("9", "B 09:05", "C 09:30"), "joins", id="longest wait"),
        pytest.param(TO_B, bus("9", "B 09:06", "C 09:30"), "long_gap", id="wait too long"),
        pytest.param(TO_B, metro("B 08:40", "C 09:00"), "joins", id="longest wait for a gate"),
        pytest.param(TO_B, metro("B 08:41", "C 09:00"), "long_gap", id="nobody waits outside a gate"),
        pytest.param(TO_B, bus("9", "B 08:18", "C 08:40"), "joins", id="clocks overlap"),
        pytest.param(TO_B, bus("7", "B 08:35", "C 08:55"), "same_route", id="same route"),
        pytest.param(TO_B, bus("7", "B 08:25", "C 08:55", mode="metro"), "joins", id="bus 7, then line 7"),
        pytest.param(bus(None, "A 08:00", "B 08:20"), bus(None, "B 08:25"), "joins", id="unknown routes"),
        pytest.param(TO_B, bus("9", "B3 08:30", "C 08:50"), "joins", id="900 m in 10 minutes"),
        pytest.param(TO_B, bus("9", "B3 08:22", "C 08:50"), "long_walk", id="900 m in 2 minutes"),
        pytest.param(TO_B, bus("9", "C 09:05", "E 09:30"), "long_walk", id="too far for any wait"),
        pytest.param(TO_B, bus("9", "X 08:30", "C 08:50"), "joins", id="unknown walk"),
        pytest.param(TO_B, bus("9", "B 08:35", "A2 08:55"), "return", id="back to the start"),
        pytest.param(bus("7", "X 08:00", "Y 08:20"), bus("9", "Y 08:30", "X 08:50"), "return", id="no map"),
        pytest.param(METRO_TO_B, metro("B2 08:28", "C 08:50"), "joins", id="walk between stations"),
        pytest.param(METRO_TO_B, metro("B 08:28", "C 08:50"), "gate_to_gate", id="back into the station"),
        pytest.param(METRO_TO_B, metro("B3 08:35", "C 08:50"), "gate_to_gate", id="stations far apart"),
        pytest.param(METRO_TO_B, metro("X 08:28", "C 08:50"), "gate_to_gate", id="station off the map"),
        pytest.param(bus("7", "A 08:00"), bus("9", "B 09:15"), "joins", id="boardings 75 minutes apart"),
        pytest.param(bus("7", "A 08:00"), bus("9", "B 09:16"), "long_gap", id="boardings 76 minutes apart"),
        pytest.param(bus("7", "", "B 08:20"), bus("9", "", "C 10:12"), "joins", id="alightings 112 apart"),
        pytest.param(bus("7", "", "B 08:20"), bus("9", "", "C 10:13"), "long_gap", id="alightings 113 apart"),
        pytest.param(METRO_TO_B, bus("9", "", "C 10:04"), "joins", id="exit to alighting in 104"),
        pytest.param(METRO_TO_B, bus("9", "", "C 10:05"), "long_gap", id="exit to alighting in 105"),
        pytest.param(bus("7", "A 23:40", "B 24:05"), bus("9", "B 24:15"), "joins", id="across midnight"),
        pytest.param(TO_B, bus("9", "B 08:25", rider_id=2), "first_ride", id="another rider"),
        pytest.param(TO_B, bus("7", "A 08:00", "B 08:21"), "joins", id="at the same instant"),
    ],
)
def test_two_rides(link, first, second, expected):
    assert verdict(link(first, second)) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param(TO_B, bus("7", "B 09:50", "A 10:12"), "joins", id="bus to bus, even back again"),
        pytest.param(TO_B, bus("9", "B 08:25", "C 10:13"), "long_gap", id="the ride counts"),
        pytest.param(TO_B, metro("B 08:40", "C 11:00"), "joins", id="bus to metro"),
        pytest.param(TO_B, metro("B 08:41", "C 09:00"), "long_gap", id="bus to metro, late"),
        pytest.param(METRO_TO_B, bus("9", "B 09:50", "C 10:04"), "joins", id="metro to bus"),
        pytest.param(METRO_TO_B, bus("9", "B 09:50", "C 10:05"), "long_gap", id="metro to bus, late"),
        pytest.param(METRO_TO_B, metro("B2 08:25", "C 08:50"), "gate_to_gate", id="metro to metro"),
    ],
)
def test_two_rides_by_the_papers_rule(link, first, second, expected):
    assert verdict(link(first, second, rule="paper")) == expected


def test_a_round_trip_is_split_where_it_turns(link):
    chains = link(
        TO_B,
        bus("8", "B 08:25", "C 08:45"),
        bus("9", "C 09:15", "D 09:30"),
        bus("10", "D 09:35", "A 09:50"),
    )
    assert ends(chains) == [("A", "C"), ("C", "A")]


def test_a_radius_of_zero_keeps_round_trips_whole(link):
    assert ends(link(TO_B, bus("9", "B 08:35", "A 08:55"), return_radius_m=0)) == [("A", "A")]


def test_in_and_out_of_one_station_is_not_travel_and_joins_nothing(link):
    chains = link(bus("7", "A 08:00", "C 08:20"), metro("C 08:22", "C-north 08:25"), bus("9", "C 08:30"))
    assert [chain["is_travel"] for chain in chains] == [True, False, True]


def test_what_is_unknown_of_a_ride_is_unknown_of_its_chain(link):
    [chain] = link(bus(None, "A 08:00"), bus(None, "B 08:30", "C 08:50", distance_m=4000))
    assert [chain[name] for name in ("transfer_minutes", "distance_m", "heading_deg", "routes")] == [None] * 4


def test_a_ride_with_only_an_alighting_departs_then(link):
    [chain] = link(bus("7", "", "B 08:20"))
    assert (chain["depart_time"], chain["origin_stop"]) == (datetime(2019, 5, 6, 8, 20), None)


def test_a_ride_that_ends_before_it_starts_as_the_clocks_go_back_still_links(link, db):
    [chain] = link(bus("7", "A 25:50", "B 25:10"), bus("9", "B 25:52", "C 26:10"))
    assert chain["stages"] == 2
    assert not broken_rules(db, TRAVEL_CHAINS)


@pytest.mark.parametrize(("stop", "heading"), [("B", 0), ("D", 90), ("C", 53), ("A", None)])
def test_the_heading_is_the_first_rides(link, stop, heading):
    assert link(bus("7", "A 08:00", f"{stop} 08:20"))[0]["heading_deg"] == heading


def test_an_empty_day_has_no_chains(link):
    assert link() == []


def test_rides_link_without_a_network(link, db):
    load(db, STOPS)
    assert ends(link(TO_B, bus("9", "B 08:30", "C 08:50"))) == [("A", "C")]


def test_only_the_holders_rides_join_into_chains_or_count_as_gaps(link, db):
    journey = [bus("7", "A 08:00"), bus("9", "B 08:30")]
    companion = [bus("7", "A 08:01", traveller="companion"), bus("9", "B 08:31", traveller="companion")]
    cash = [ride | {"rider_id": 2, "traveller": "shared_number"} for ride in journey]
    assert [chain["routes"] for chain in link(*journey, *companion, *cash)] == ["7>9"]
    assert db.sql("select sum(gaps) from transfer_gaps").fetchall() == [(1,)]
    assert not broken_rules(db, TRAVEL_CHAINS)
    assert link(*cash) == []


@pytest.mark.parametrize(("source", "chains"), [("recorded", 2), ("inferred", 1)])
def test_a_walk_from_an_inferred_stop_is_never_too_long(link, source, chains):
    assert len(link(bus("7", "A 08:00", "B 08:20", alight_source=source), bus("9", "B3 08:21"))) == chains
