from pt_pipeline.tables.calibration import CALIBRATED_STAGES, ID_MATCHES, POSITION_OFFSETS, STOP_VISITS
from pt_pipeline.tables.raw import RAW_GPS, STOPS

CASES = {
    "stop_visits.leaves_after_arriving": {
        STOP_VISITS: [{"arrival_time": "2019-05-06 08:01", "departure_time": "2019-05-06 08:00"}]
    },
    "stop_visits.follows_stop_order": {STOP_VISITS: [{"method": "position"}]},
    "stop_visits.one_vehicle_per_number": {STOP_VISITS: [{"unit": 2}]},
    "position_offsets.positions_agree_with_stops": {POSITION_OFFSETS: [{"source": "gps"}]},
    "calibrated_stages.gps_coverage": {
        CALIBRATED_STAGES: [{"mode": "bus", "vehicle_id": "V1", "has_gps": False}],
        STOPS: [{"stop_id": "A", "lat": 40, "lon": 116}],
        RAW_GPS: [{"vehicle_id": "V1"}],
    },
    **{
        f"id_matches.{rule}": {ID_MATCHES: [{"kind": kind, "is_matched": False, "must_match": True}]}
        for kind in ("stop", "route", "vehicle")
        for rule in (f"{kind}s_known", f"{kind}_ids_agree")
    },
}
