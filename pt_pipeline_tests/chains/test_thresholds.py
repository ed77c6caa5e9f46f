from pt_pipeline.chains.thresholds import describe_gaps
from pt_pipeline.settings.chains import ChainSettings
from pt_pipeline.tables.chains import TRANSFER_THRESHOLDS
from pt_pipeline_tests.chains.town import bus, metro
from pt_pipeline_tests.support import broken_rules, keep


def thresholds(db, **settings):
    table = keep(db, TRANSFER_THRESHOLDS, describe_gaps(db, ChainSettings(**settings)))
    assert not broken_rules(db, TRANSFER_THRESHOLDS)
    return table.order("transfer, measure").to_arrow_table().to_pylist()


def waits(*minutes):
    for rider_id, wait in enumerate(minutes):
        yield bus("7", "A 07:40", "B 08:00", rider_id=rider_id)
        yield bus("9", f"B 08:{wait}", rider_id=rider_id)


def test_percentiles_and_histogram_of_the_waits(link, db):
    link(*waits(*range(1, 19), 50, 60))
    [kind] = thresholds(db)
    assert (kind["transfer"], kind["measure"], kind["threshold_minutes"]) == (
        "bus>bus",
        "alight_to_board",
        45,
    )
    assert (kind["gaps"], kind["links"]) == (20, 18)
    assert (kind["p50_minutes"], kind["p90_minutes"], kind["p95_minutes"]) == (10, 18, 50)
    assert kind["histogram"] == [minute in (*range(1, 19), 50, 60) for minute in range(181)]


def test_gaps_past_the_cap_are_not_counted(link, db):
    link(*waits(5, 30, 31), gap_cap_minutes=30)
    [kind] = thresholds(db, gap_cap_minutes=30)
    assert (kind["gaps"], kind["cap_minutes"], kind["p95_minutes"]) == (2, 30, 30)


def test_each_kind_shows_the_threshold_that_judged_it(link, db):
    link(
        bus("7", "", "B 08:00"),
        metro("B 08:05", "C 08:20"),
        metro("C 08:30", "D 08:40"),
        bus("9", "", "E 09:10"),
        rule="paper",
    )
    assert [(k["transfer"], k["measure"], k["threshold_minutes"]) for k in thresholds(db, rule="paper")] == [
        ("bus>metro", "alight_to_board", 20),
        ("metro>bus", "alight_to_alight", 104),
        ("metro>metro", "alight_to_board", None),
    ]


def test_a_month_without_gaps_has_no_rows(link, db):
    link(bus("7", "A 08:00"))
    assert thresholds(db) == []
