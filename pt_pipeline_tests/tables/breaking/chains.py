from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS, TRAVEL_CHAINS

CASES = {
    "travel_chains.stages_add_up": {
        TRAVEL_CHAINS: [{"stages": 1}],
        CALIBRATED_STAGES: [{"rider_id": 1}, {"rider_id": 1}],
    },
    "service_days.days_full_sized": {SERVICE_DAYS: [{"service_date": "2019-05-06", "fault": "day_short"}]},
    "service_days.modes_all_there": {SERVICE_DAYS: [{"service_date": "2019-05-06", "fault": "mode_short"}]},
    "service_days.hours_all_there": {SERVICE_DAYS: [{"service_date": "2019-05-06", "fault": "hours_short"}]},
    "service_days.taps_pair_up": {SERVICE_DAYS: [{"service_date": "2019-05-06", "fault": "taps_unpaired"}]},
    "service_days.cards_all_there": {SERVICE_DAYS: [{"service_date": "2019-05-06", "fault": "cards_short"}]},
    "service_days.steps_are_ruled_on": {SERVICE_DAYS: [{"step": "On 6 May, rides fall."}]},
    "service_days.region_is_known": {
        SERVICE_DAYS: [{"regional_holiday": "Easter Monday", "status": "complete"}]
    },
    "service_days.days_unblocked": {SERVICE_DAYS: [{"service_date": "2019-05-06", "is_blocked": True}]},
    "service_days.days_unbroken": {
        SERVICE_DAYS: [
            {"service_date": "2019-05-06", "status": "complete", "chains": 9},
            {"service_date": "2019-05-07", "status": "missing", "chains": 0},
            {"service_date": "2019-05-14", "status": "complete", "chains": 9},
        ]
    },
}
