"""The linker against a plain reading of its rules, one ride at a time."""

import math
from datetime import datetime, timedelta
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pt_pipeline import rider_batches
from pt_pipeline_tests.chains.town import POSITIONS

RIDERS = [0, 1, 2**63 - 1]
DAWN = datetime(2019, 5, 6, 5)


@st.composite
def days_of_rides(draw, shortest_step=1):
    stops = st.sampled_from([*POSITIONS, "off the map", None])
    rides = []
    for rider_id in RIDERS:
        start = DAWN
        for _ in range(draw(st.integers(0, 10))):
            start += timedelta(minutes=draw(st.sampled_from([shortest_step, 12, 15, 25, 40, 70, 110])))
            end = start + timedelta(minutes=draw(st.sampled_from([0, 10, 20])))
            times = draw(st.sampled_from([(start, end), (start, end), (start, None), (None, start)]))
            rides.append(
                {
                    "rider_id": rider_id,
                    "mode": draw(st.sampled_from(["bus", "bus", "tram", "metro"])),
                    "route_id": draw(st.sampled_from([None, "7", "8", "9"])),
                    "tap_time": start,
                    "board_time": times[0],
                    "alight_time": times[1],
                    "board_stop": draw(
                        st.sampled_from([rides[-1]["alight_stop"]]) | stops if rides else stops
                    ),
                    "alight_stop": draw(stops),
                }
            )
    return rides


def metres(a, b):
    if a and a == b:
        return 0
    return math.dist(POSITIONS[a], POSITIONS[b]) if a in POSITIONS and b in POSITIONS else math.nan


def is_travel(ride):
    return not (ride["mode"] == "metro" and metres(ride["board_stop"], ride["alight_stop"]) == 0)


def joins(before, ride):
    gap = (ride["board_time"] or ride["alight_time"]) - (before["alight_time"] or before["board_time"])
    minutes = max(gap.total_seconds() / 60, 0)
    if not ride["board_time"]:
        longest = 104 if before["mode"] == "metro" else 112
    elif not before["alight_time"]:
        longest = 75
    else:
        longest = 20 if ride["mode"] == "metro" else 45
    walk = metres(before["alight_stop"], ride["board_stop"])
    return (
        is_travel(before)
        and is_travel(ride)
        and minutes <= longest
        and (ride["route_id"] is None or any(ride[key] != before[key] for key in ("route_id", "mode")))
        and not walk > min(1000, 400 + minutes * 5000 / 60)
        and (not before["mode"] == ride["mode"] == "metro" or 0 < walk <= 500)
    )


def split_at_returns(chain):
    start = chain[0]["board_stop"]
    for back in range(1, len(chain)):
        if metres(start, chain[back]["alight_stop"]) <= 400:
            out = {n: metres(start, chain[n]["board_stop"]) for n in range(1, back + 1)}
            turn = max(out, key=lambda n: (out[n] if out[n] > 0 else 0, n))
            return [chain[:turn], *split_at_returns(chain[turn:])]
    return [chain]


def plain_chains(rides):
    for _, own in groupby(rides, key=lambda ride: ride["rider_id"]):
        linked = []
        for ride in own:
            if linked and joins(linked[-1][-1], ride):
                linked[-1].append(ride)
            else:
                linked.append([ride])
        for chain in linked:
            yield from split_at_returns(chain)


@settings(max_examples=60)
@given(rides=days_of_rides(), data=st.data())
def test_chains_equal_a_plain_oracles_in_any_row_order(link, rides, data):
    chains = link(*data.draw(st.permutations(rides)))
    assert [(c["rider_id"], c["depart_time"], c["modes"], c["destination_stop"]) for c in chains] == [
        (c[0]["rider_id"], c[0]["tap_time"], ">".join(ride["mode"] for ride in c), c[-1]["alight_stop"])
        for c in plain_chains(rides)
    ]


@given(rides=days_of_rides(shortest_step=0))
def test_every_stage_is_in_exactly_one_chain(link, db, rides):
    chains = link(*rides)
    members = db.sql("""
        select count(*)
        from calibrated_stages as stage
        asof join travel_chains as chain
            on stage.rider_id = chain.rider_id
            and coalesce(stage.board_time, stage.alight_time, stage.tap_time) >= chain.depart_time
        group by chain.rider_id, chain.depart_time
        order by chain.rider_id, chain.depart_time
    """).fetchall()
    assert [chain["stages"] for chain in chains] == [stages for (stages,) in members]
    assert sum(chain["stages"] for chain in chains) == len(rides)


@settings(max_examples=10)
@given(rides=days_of_rides(shortest_step=0))
def test_neither_batches_nor_the_order_of_simultaneous_rides_matter(link, db, rides):
    whole = link(*rides), sorted(db.table("transfer_gaps").fetchall())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rider_batches, "BATCH_ROWS", 2)
        assert (link(*reversed(rides)), sorted(db.table("transfer_gaps").fetchall())) == whole
