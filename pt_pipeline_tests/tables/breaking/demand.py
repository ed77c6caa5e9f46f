from pt_pipeline.tables.demand import COUNT_COMPARISON, STOP_ZONES
from pt_pipeline.tables.raw import ZONES


def compared(counted, fares, scaled):
    row = {"counted_boardings": counted, "fare_boardings": fares, "scaled_boardings": scaled}
    return {COUNT_COMPARISON: [{"route_id": "7", **row}]}


CASES = {
    "stop_zones.polygons_hold_the_stops": {
        STOP_ZONES: [{"stop_name": "Mill", "stop_lat": 60, "is_in_use": True, "source": "grid"}],
        ZONES: [{"zone": "1"}],
    },
    "count_comparison.counts_have_fares": compared(10, 0, 0),
    "count_comparison.counts_are_met": compared(10, 8, 9),
    "count_comparison.counts_cover_the_fares": compared(5, 8, 5),
}
