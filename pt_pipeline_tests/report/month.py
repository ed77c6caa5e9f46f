"""A small month of results, written by hand, with something for every section of the report."""

import json
from datetime import timedelta

from pt_pipeline.orchestration.assets.report import SHOWN
from pt_pipeline.tables.graph import GRAPH_PATHS, GRAPH_PLACES
from pt_pipeline.tables.model import COMMUTER_MODEL
from pt_pipeline.tables.service import WEEKDAYS
from pt_pipeline_tests.support import DAY, MONTH, load

SCRIPT = "<script>alert(1)</script>"
KOREAN = "동탄역\x0b人民广场"
SCORE = {
    "accuracy": 0.9,
    "accuracy_low": 0.8,
    "accuracy_high": 0.95,
    "kappa": 0.7,
    "kappa_low": 0.5,
    "kappa_high": 0.8,
}
SHARE = {
    "method": "model",
    "adults": 50,
    "classified": 50,
    "commuters": 30,
    "journey_share": 0.75,
    "share": 0.6,
}
SHARE |= {"share_low": 0.52, "share_high": 0.68, "commuters_low": 26, "commuters_high": 34}
SHARE |= {
    "working_day_card_share": 0.7,
    "working_day_card_share_low": 0.65,
    "working_day_card_share_high": 0.74,
}
SHARE |= {"working_day_journey_share": 0.8}
TRIAL = {
    "features": "paper",
    "hidden_units": 4,
    "training_function": "rprop",
    "training_size": 145,
    "repeats": 10,
}
TRIAL |= {"accuracy": 0.9, "accuracy_sd": 0.02, "epochs": 20, "training_ms": 1.5}


def load_month(db, **rows_by_table):
    """Every table that the report or a rider's picture reads. Those not named are empty."""
    for table in [*SHOWN, GRAPH_PLACES, GRAPH_PATHS, COMMUTER_MODEL]:
        load(db, table, rows_by_table.get(table.name, ()))


def calendar(complete_days=31):
    days = [MONTH + timedelta(days=number) for number in range(31)]
    return [
        {
            "service_date": day,
            "is_working_day": day.weekday() < 5 and day != MONTH,
            "holiday": "劳动节" if day == MONTH else None,
            "status": "complete" if day.day <= complete_days else "missing",
            "chains": 100,
        }
        for day in days
    ]


def riders(**sizes):
    """The tables by rider, for segments of these sizes. Everyone makes one journey at 08:10."""
    segments = [segment for segment, size in sizes.items() for _ in range(size)]
    people = [
        {"rider_id": number, "card_type": "adult" if "commuter" in segment else segment}
        for number, segment in enumerate(segments)
    ]
    indicators = {"chains": 1, "atd": 20, "ant": 40, "odcn": 2, "rc": 1, "dtc": 2, "tpf": 1, "tse": 1}
    journey = {"service_date": DAY, "depart_time": f"{DAY} 08:10", "is_travel": True}
    ride = {
        "mode": "bus",
        "board_source": "gps",
        "alight_source": "inferred",
        "board_stop": "A",
        "service_date": DAY,
    }
    return {
        "rider_segments": [
            {"rider_id": number, "segment": segment} for number, segment in enumerate(segments)
        ],
        "indicators": [person | indicators | {"is_flagged": False} for person in people],
        "travel_chains": [person | journey for person in people],
        "calibrated_stages": [person | ride for person in people],
    }


def flow(commuters, home="Around Mill", work="Around Port"):
    ends = {"home_lat": 37.2, "home_lon": 127.0, "work_lat": 37.25, "work_lon": 127.1}
    zones = {"home_zone": home, "home_zone_name": home, "work_zone": work, "work_zone_name": work}
    return {"kind": "flow", "commuters": commuters} | zones | ends


def commuting(commuters, zone=None, minutes=None, **figures):
    """A row of `zone_commuting`. `minutes` has the commuters by the upper end of their five minutes."""
    minutes = minutes or {20: commuters}
    return (
        {"scope": "home" if zone else "city", "zone": zone, "zone_name": zone, "commuters": commuters}
        | {"full_week": commuters - figures.get("hybrid", 0), "hybrid": 0, "shift": 0, "one_way": 0}
        | {"with_journeys": commuters, "transferring": 0, "transfer_share": 0, "days_per_week": 4.5}
        | {"with_minutes": commuters, "median_minutes": 20, "mean_minutes": 21, "minutes_sd": 8}
        | {"minutes_histogram": [minutes.get(end, 0) for end in range(5, 130, 5)]}
        | figures
    )


def journeys(*pairs):
    """Zones and their matrix, for (origin, destination, riders). Each zone has one stop, of its name."""
    names = sorted({name for pair in pairs for name in pair[:2]})
    ends = [(origin, destination) for origin, destination, count in pairs for _ in range(count)]
    return {
        "stop_zones": [
            {"stop_id": name, "zone": name, "zone_name": name, "source": "polygon"}
            | {"zone_lat": 37.2, "zone_lon": 127 + number / 50}
            for number, name in enumerate(names)
        ],
        "completed_chains": [
            {"service_date": DAY, "rider_id": number, "origin_stop": origin, "destination_stop": destination}
            for number, (origin, destination) in enumerate(ends)
        ],
        "od_matrix": [
            {"day_type": "working", "origin_zone": origin, "origin_zone_name": origin}
            | {"destination_zone": destination, "trips": count, "expansion_trips": 0}
            for origin, destination, count in pairs
        ],
    }


def outline(zone, west):
    ring = [[west, 37.19], [west + 0.02, 37.19], [west + 0.02, 37.21], [west, 37.21], [west, 37.19]]
    return {"zone": zone, "geometry": json.dumps({"type": "Polygon", "coordinates": [ring]})}


def route(name, loads, period="morning_peak", **columns):
    """Rows of `route_loads`. Everyone boards at the first stop."""
    return [
        {"day_type": "working", "period": period, "mode": "bus", "route_id": name, "is_assigned": False}
        | {"sequence": number + 1, "stop_id": "ABCD"[number], "stop_name": [SCRIPT, KOREAN, "C", "D"][number]}
        | {"boardings": load * (number == 0), "continuing_boardings": 0, "load": load, "riders": 30}
        | columns
        for number, load in enumerate(loads)
    ]


def service():
    """What a planner reads, with users' text wherever it can be."""
    stop = {"stop_id": "A", "stop_name": SCRIPT, "day_type": "working"}
    return journeys((SCRIPT, KOREAN, 40), (KOREAN, SCRIPT, 22)) | {
        "zones": [outline(SCRIPT, 126.99)],
        "destination_shares": [
            {"destination_source": source, "share": share}
            for source, share in {"recorded": 0.5, "inferred": 0.3, "habit": 0.1, "missing": 0.1}.items()
        ],
        "zone_commuting": [
            commuting(30, minutes={20: 20, 70: 10}, hybrid=10),
            commuting(20, SCRIPT, hybrid=10),
            commuting(10, KOREAN, median_minutes=68),
        ],
        "commutes": [{"pattern": "hybrid"} | {day: float(day == "tuesday") for day in WEEKDAYS}] * 10,
        "route_loads": route(SCRIPT, [62, 41, 0], commuter_load=0),
        "transfer_points": [stop | {"transfers": 43, "riders": 20, "pair_riders": 3, "from_route": "Lone"}],
        "direct_service_candidates": [
            {"rank": rank, "commuters": commuters, "origin_name": name, "destination_name": KOREAN}
            | {"depart_from": "07:15", "depart_until": "08:15", "present_minutes": 50, "assumed_share": 0.5}
            | {"direct_minutes": 20, "saved_minutes_per_week": 1500}
            for rank, commuters, name in [(1, 9, "Hamlet"), (2, 10, SCRIPT)]
        ],
    }


def full_month():
    return (
        riders(commuter=30, non_commuter=20, student=12)
        | service()
        | {
            "service_days": calendar(complete_days=28),
            "stops": [
                {"stop_id": "A", "name": SCRIPT, "lat": 37.2, "lon": 127.0},
                {"stop_id": "B", "name": KOREAN, "lat": 37.25, "lon": 127.1},
            ],
            "commuter_share": [SHARE | {"note": "A network that learnt from 189 respondents."}],
            "commuter_bands": [SHARE | {"band": "15 days or more", "days_from": 15}],
            "commuter_flows": [flow(21, SCRIPT, KOREAN), {"kind": "suppressed", "commuters": 9}],
            "segment_movement": [{"previous_segment": "absent", "segment": "commuter", "riders": 14}],
            "transfer_thresholds": [
                {"transfer": "bus>metro", "measure": "alight_to_board", "gaps": 55, "links": 40}
                | {
                    "threshold_minutes": 5,
                    "cap_minutes": 10,
                    "p95_minutes": 9,
                    "histogram": [10, 30, *[0] * 8, 15],
                }
            ],
            "model_scores": [
                SCORE | {"model": "ensemble", "features": "extended", "is_served": True, "respondents": 189},
                SCORE
                | {"model": "random_forest", "features": "paper", "is_served": False, "respondents": 189},
            ],
            "model_holdout": [
                SCORE
                | {"features": "paper", "commuters_right": 32, "commuters_missed": 2}
                | {"others_mistaken": 0, "others_right": 9}
            ],
            "model_calibration": [
                {"predicted": 0.8, "observed": 0.75, "respondents": 40}
                | {"commuters_right": 12, "commuters_missed": 0}
            ],
            "model_trials": [
                TRIAL | {"experiment": name}
                for name in ("hidden_units", "training_function", "training_size")
            ],
            "survey_funnel": [{"position": 1, "label": "Questionnaires", "respondents": 453}],
            "survey_quality": [
                {"statistic": "kmo", "value": 0.81, "items": ["Clean, safe", "Fast"], "respondents": 400}
            ],
            "survey_demographics": [
                {
                    "question": SCRIPT,
                    "answer": "=1+1",
                    "commuters": 25,
                    "share_of_commuters": 0.9,
                    "non_commuters": 0,
                },
                {
                    "question": "job",
                    "answer": "Mayor",
                    "commuters": 1,
                    "share_of_commuters": 0.1,
                    "non_commuters": 0,
                },
            ],
            "row_ledger": [{"source": "afc", "file": "may.csv", "outcome": "kept", "rows": 62}],
            "calibration_audit": [
                {"test": "tap_off", "hidden": 50, "restored": 40, "exact": 30, "within_400_m": 36}
            ],
            "reader_clocks": [{"error_seconds": -200, "is_applied": True}],
            "position_offsets": [{"service_date": DAY, "source": "gps", "east_m": -530, "north_m": -150}],
            "failed_days": [{"service_date": DAY, "table_name": "raw_afc"}],
            "failed_checks": [
                {"table_name": "raw_afc", "service_date": DAY, "rule": "r", "severity": "blocking"}
                | {"description": "Times are readable.", "violations": 3, "rows": 62}
            ],
        }
    )
