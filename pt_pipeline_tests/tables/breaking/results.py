from pt_pipeline.tables.results import COMMUTER_SHARE, FEATURE_DRIFT

CASES = {
    "commuter_share.share_within_interval": {
        COMMUTER_SHARE: [{"share": 0.6, "share_low": 0.4, "share_high": 0.5}]
    },
    "feature_drift.riders_resemble_training": {FEATURE_DRIFT: [{"feature": "atd", "has_drifted": True}]},
}
