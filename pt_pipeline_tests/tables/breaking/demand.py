from pt_pipeline.tables.demand import COUNT_COMPARISON


def compared(counted, fares, scaled):
    row = {"counted_boardings": counted, "fare_boardings": fares, "scaled_boardings": scaled}
    return {COUNT_COMPARISON: [{"route_id": "7", **row}]}


CASES = {
    "count_comparison.counts_have_fares": compared(10, 0, 0),
    "count_comparison.counts_are_met": compared(10, 8, 9),
    "count_comparison.counts_cover_the_fares": compared(5, 8, 5),
}
