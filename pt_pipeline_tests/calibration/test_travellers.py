from pt_pipeline_tests.calibration.town import HIGH_STREET, HOUR, Town


def test_a_number_that_outruns_any_vehicle_is_shared_and_gets_no_inferred_stops(db):
    town = Town(db, HIGH_STREET | {"Z": 50_000j})
    for number, stop in enumerate("AdZBhZAZ"):
        town.ride(on=8 * HOUR + 301 * number, rider=1, board_stop=stop)
    assert town.calibrate().stops_of("alight") == "????????"
    assert town.rows("select rider_id, rides from shared_numbers") == [{"rider_id": 1, "rides": 8}]
    assert {stage["traveller"] for stage in town.stages()} == {"shared_number"}


def test_a_companion_gets_off_with_the_holder(db):
    town = Town(db)
    town.ride(on=8 * HOUR, rider=1, board_stop="A")
    town.ride(on=8 * HOUR + 45, rider=1, board_stop="A", traveller="companion")
    town.ride(on=17 * HOUR, rider=1, board_stop="f", passengers=3)
    assert town.calibrate().stops_of("alight") == "FFa"
    assert [stage["passengers"] for stage in town.stages()] == [1, 1, 3]
