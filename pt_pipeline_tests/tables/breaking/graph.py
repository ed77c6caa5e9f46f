from pt_pipeline.tables.graph import DESTINATION_SHARES, INDICATORS

CASES = {
    "destination_shares.destinations_known": {
        DESTINATION_SHARES: [{"destination_source": "missing", "share": 0.3}]
    },
    "indicators.cards_personal": {INDICATORS: [{"is_flagged": True}]},
    "indicators.riders_placed": {INDICATORS: [{"chains": 4, "odcn": 0}]},
}
