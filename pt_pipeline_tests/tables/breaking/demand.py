from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.demand import COUNT_COMPARISON, OD_MATRIX, STOP_OD_MATRIX, STOP_ZONES
from pt_pipeline.tables.graph import COMPLETED_CHAINS
from pt_pipeline.tables.raw import ZONES


def compared(counted, fares, scaled, days=1):
    row = {"counted_boardings": counted, "fare_boardings": fares, "scaled_boardings": scaled}
    return {COUNT_COMPARISON: [{"route_id": "7", "days": days, **row}]}


CASES = {
    "stop_zones.polygons_hold_the_stops": {
        STOP_ZONES: [{"stop_name": "Mill", "stop_lat": 60, "is_in_use": True, "source": "grid"}],
        ZONES: [{"zone": "1"}],
    },
    "count_comparison.counts_are_used": compared(10, 0, 0, days=0),
    "count_comparison.counts_have_fares": compared(10, 0, 0),
    "count_comparison.counts_are_met": compared(10, 8, 9),
    "count_comparison.counts_cover_the_fares": compared(5, 8, 5),
}
for matrix in (OD_MATRIX, STOP_OD_MATRIX):
    CASES[f"{matrix.name}.parts_add_up"] = {
        matrix: [{"trips": 3, "recorded_trips": 1, "inferred_trips": 1, "scaled_trips": 0}]
    }
    CASES[f"{matrix.name}.trips_add_up_to_journeys"] = {
        matrix: [{"day_type": "working", "trips": 1, "expansion_trips": 0}],
        SERVICE_DAYS: [{"status": "complete", "is_working_day": True}],
        COMPLETED_CHAINS: [{"rider_id": 1}, {"rider_id": 2}],
    }
