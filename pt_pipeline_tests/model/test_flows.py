from pt_pipeline.orchestration.assets.results import commuter_flows, segment_movement
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.results import COMMUTER_FLOWS, RIDER_SEGMENTS
from pt_pipeline_tests.model.riders import load_month, rider, rows_of, run
from pt_pipeline_tests.support import broken_rules, load

WEST = {"zone": "1", "zone_name": "West", "zone_lat": 60.002}
ZONES = [{"stop_id": "A", **WEST}, {"stop_id": "A2", **WEST}, {"stop_id": "B", "zone": "2"}]


def segments_of(segments):
    return [{"rider_id": key, "segment": segment, "method": "rule"} for key, segment in segments.items()]


def flows_of(db, trips):
    people = [rider(number, home_stop=home, anchor_stop=work) for number, (home, work) in enumerate(trips)]
    load_month(db, [*people, rider(999, home_stop="A", anchor_stop="B")])
    load(db, STOP_ZONES, ZONES)
    load(db, RIDER_SEGMENTS, segments_of(dict.fromkeys(range(len(trips)), "commuter") | {999: "student"}))
    run(db, commuter_flows)
    assert broken_rules(db, COMMUTER_FLOWS) == set()
    return rows_of(db, "from commuter_flows order by kind")


def test_small_flows_are_hidden_but_every_commuter_is_counted(db):
    flows = flows_of(db, [("A", "B")] * 5 + [("A2", "B")] * 5 + [("B", "A")] * 9 + [("A", None)] * 2)
    assert [
        (flow["kind"], flow["home_zone_name"], flow["home_lat"], flow["commuters"]) for flow in flows
    ] == [
        ("flow", "West", 60.002, 10),
        ("suppressed", None, None, 9),
        ("unlocated", None, None, 2),
    ]


def movement(db, before, now):
    load(db, RIDER_SEGMENTS, segments_of(before), name="previous_rider_segments")
    load(db, RIDER_SEGMENTS, segments_of(now))
    run(db, segment_movement)
    return set(db.sql("select previous_segment, segment, riders from segment_movement").fetchall())


def test_movement_follows_cards_that_change_appear_and_vanish(db):
    before = {1: "commuter", 2: "commuter", 3: "commuter", 4: "student"}
    now = {1: "commuter", 2: "commuter", 3: "non_commuter", 5: "senior"}
    assert movement(db, before, now) == {
        ("commuter", "commuter", 2),
        ("commuter", "non_commuter", 1),
        ("student", "absent", 1),
        ("absent", "senior", 1),
    }


def test_the_first_month_has_no_movement(db):
    assert movement(db, {}, {1: "commuter"}) == set()
