from pt_pipeline.tables.freshness import INPUT_FRESHNESS

CASES = {
    "input_freshness.input_is_fresh": {
        INPUT_FRESHNESS: [{"newest_day": "2019-05-06", "expected_day": "2019-05-10"}]
    }
}
