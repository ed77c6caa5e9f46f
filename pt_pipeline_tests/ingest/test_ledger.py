from datetime import date

from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import RIDES, ride

BAD = "1,bus,7,V1,soon,A,,\n"


def test_a_few_bad_rows_are_set_aside_with_their_line_and_reason(agency):
    lines = [
        ride(1, "A 08:00"),
        BAD,
        "\n",
        ride("", "A 08:00"),
        ride(1, "A 08:00"),
        ride(2, "A 08:00", day="2009-05-06"),
    ]
    agency.land("afc/may.csv", RIDES + "".join(lines))
    agency.build(raw.raw_afc, raw.row_ledger, raw.rejected_rows)
    assert agency.rows("select source, file, row, reason, detail from rejected_rows order by row") == [
        ("afc", "may.csv", 3, "bad_board_time", "soon"),
        ("afc", "may.csv", 6, "duplicate", None),
        ("afc", "may.csv", 7, "outside_dates", None),
    ]
    assert agency.ledger() == {"kept": 2, "bad_board_time": 1, "duplicate": 1, "outside_dates": 1}


def test_a_mostly_unreadable_file_fails_with_examples_and_harms_no_other(agency):
    agency.land("afc/good.csv", RIDES + ride(1, "A 08:00"))
    agency.land("afc/bad.csv", RIDES + ride(2, "B 09:00") + BAD * 5)
    agency.land("afc/latin.csv", (RIDES + ride(3, "É 09:00") * 3 + "\n").encode("latin-1"))
    agency.build(raw.deliveries, raw.raw_afc, raw.row_ledger)
    assert agency.rides() == ["A 08:00 > ? ?"]
    assert agency.ledger() == {"kept": 1, "file_failed": 9}
    [(rows, error)] = agency.rows("select rows, error from deliveries where file = 'bad.csv'")
    assert rows == 6
    assert error.startswith(
        "landing/afc/bad.csv: 5 of its 6 rows cannot be read, so none is used "
        '(bad_board_time: "soon" in row 3'
    )


def test_cash_fares_do_not_make_a_file_unreadable(agency):
    agency.land("afc/a.csv", RIDES + ride(1, "A 08:00") + ride("", "A 08:00") * 9)
    assert agency.build().ledger() == {"kept": 10}


def test_the_ledger_adds_up_when_days_have_failed_or_are_not_built(agency):
    agency.land("afc/a.csv", RIDES + "".join(ride(1, "A 08:00", day=f"2019-05-0{day}") for day in (6, 7, 8)))
    agency.build(raw.raw_afc, days=[date(2019, 5, 6)])
    agency.rows("insert into failed_days values ('2019-05-07', 'raw_afc')")
    agency.run(raw.row_ledger, agency.deliveries())
    assert agency.ledger() == {"kept": 1, "day_failed": 1, "day_not_built": 1}


def test_rejected_rows_lists_only_so_many_of_a_kind(agency):
    agency.configure("ingest.max_listed_rows = 2").land("afc/a.csv", RIDES + ride(1, "A 08:00") * 5 + BAD * 3)
    agency.build(raw.raw_afc, raw.row_ledger, raw.rejected_rows)
    assert agency.rows("select row from rejected_rows order by row") == [(3,), (4,), (7,), (8,)]
    assert sum(agency.ledger().values()) == 8
