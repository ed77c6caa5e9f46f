from pt_pipeline.tables.model import COMMUTER_MODEL

CASES = {
    "commuter_model.better_than_chance": {
        COMMUTER_MODEL: [{"kappa": 0.05, "kappa_low": -0.08, "kappa_high": 0.18}]
    },
}
