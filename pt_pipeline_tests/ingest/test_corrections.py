"""A correction stands, however the rows that it corrected are sent again."""

from pt_pipeline_tests.ingest.agency import RIDES, ride

WRONG, RIGHT, OTHER = ride(1, "X 08:00:01"), ride(1, "A 08:00:01"), ride(2, "B 09:00:01")


def deliver(agency, *files):
    for name, content in files:
        agency.land(name, content)
        agency.receive()
    return agency


def test_a_row_added_to_a_file_does_not_undo_a_correction_but_can_make_one(agency):
    deliver(
        agency,
        ("afc/may.csv", RIDES + WRONG),
        ("afc/fix.csv", RIDES + RIGHT + ride(2, "X 09:00:01")),
        ("afc/may.csv", RIDES + WRONG + OTHER),
    )
    assert agency.build().rides() == ["A 08:00 > ? ?", "B 09:00 > ? ?"]
