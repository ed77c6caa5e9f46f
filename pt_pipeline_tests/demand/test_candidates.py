from datetime import time

from pt_pipeline.orchestration.assets.service import direct_service_candidates
from pt_pipeline.tables.service import COMMUTES
from pt_pipeline_tests.demand.service_town import rows_from

BUS = {"speed_kmh": 30, "detour": 1, "walk_speed_kmh": 6, "min_commuters": 2}
"""From A to K is 10 km, and so 20 minutes. From A2 to A is a minute's walk."""


def commuter(home="A", work="K", depart="08:10", **more):
    usual = {"minutes": 50, "transfers": 1, "distance_m": 12_000, "straight_m": 10_000, "days_per_week": 5}
    ends = {"home_stop": home, "work_stop": work, "depart_time": depart, "usual_time_share": 1}
    return usual | ends | more


def candidates_of(db, people):
    rows = rows_from(db, direct_service_candidates, {COMMUTES: people}, direct_service=BUS)
    return sorted(rows, key=lambda row: row["rank"])


def test_a_corridor_holds_those_who_leave_together_and_would_gain(db):
    gainers = [commuter(), commuter("A2", depart="08:40"), commuter(transfers=0, distance_m=16_000)]
    others = [commuter(depart="11:00"), commuter(transfers=0), commuter(minutes=19), commuter("F")]
    [corridor] = candidates_of(db, gainers + others)
    expected = {"origin_stop": "A", "destination_stop": "K", "commuters": 3, "transferring": 2}
    expected |= {"depart_from": time(7, 45), "depart_until": time(8, 45), "direct_minutes": 20}
    assert (expected | {"saved_minutes_per_week": 5 * (30 + 29 + 30)}).items() <= corridor.items()


def test_corridors_rank_by_minutes_saved_and_say_how_many_durations_are_assumed(db):
    hybrid = [commuter(days_per_week=2)] * 3
    untimed = [commuter("K", "A", minutes=None)] * 2  # 12 km at 18 km/h, and 8 minutes to transfer
    found = candidates_of(db, hybrid + untimed)
    assert [(row["origin_stop"], row["saved_minutes_per_week"], row["assumed_share"]) for row in found] == [
        ("K", 280, 1),
        ("A", 180, 0),
    ]
