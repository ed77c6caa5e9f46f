from pt_pipeline.tables.graph import INDICATORS

CASES = {
    "indicators.cards_personal": {INDICATORS: [{"is_flagged": True}]},
    "indicators.riders_placed": {INDICATORS: [{"chains": 4, "odcn": 0}]},
}
