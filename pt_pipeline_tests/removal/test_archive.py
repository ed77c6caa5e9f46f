"""Erased riders and expired months leave the archive, stay out of it, and are accounted for."""

from datetime import date

import pytest

from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.ingest.archive.removals import ClosedMonth, Erasure, changing_removals, tombstone
from pt_pipeline.ingest.archive.reopening import reopen_month
from pt_pipeline.integrity import find_damage
from pt_pipeline.orchestration.assets import raw
from pt_pipeline.store.partitions import Store
from pt_pipeline_tests.ingest.agency import RIDES, Agency, ride

MAY, JUNE = date(2019, 5, 1), "2019-06-03"
ONE, OTHER = "00410041", "00520052"
SURVEY = "card_id,is_commuter,survey_date,note\n"


@pytest.fixture
def agency(tmp_path):
    agency = Agency(tmp_path)
    agency.land("afc/a.csv", RIDES + ride(ONE, "A 08:00") + ride(OTHER, "B 09:00", day=JUNE))
    agency.receive()
    return agency


def erase(agency, card):
    stones = {tombstone(agency.rider_id(card))}
    with changing_removals(Store(agency.root)) as removals:
        removals.erasures.append(Erasure(day=MAY, riders=stones, cards={"": stones}, operators={""}))


def expire_may(agency):
    with changing_removals(Store(agency.root)) as removals:
        removals.months.append(
            ClosedMonth(month=MAY, day=MAY, has_expired=True, files={}, deliveries={1}, newest_day=MAY)
        )


@pytest.mark.parametrize(
    ("remove", "outcome"), [(lambda agency: erase(agency, ONE), "erased"), (expire_may, "expired")]
)
def test_removed_rows_do_not_return_with_a_grown_resent_or_reread_file(agency, remove, outcome):
    remove(agency)
    first = (agency.root / "landing/afc/a.csv").read_text()
    agency.land("afc/a.csv", first + ride(ONE, "C 10:00"))
    agency.land("afc/b.csv", RIDES + ride(ONE, "A 08:00"))
    agency.receive()
    agency.configure('[[afc]]\nfiles = "a.csv"\nwhere = "true"').build(raw.raw_afc, raw.row_ledger)
    assert agency.rides() == ["B 09:00 > ? ?"]
    assert agency.ledger() == {"kept": 1, outcome: 3}

    agency.forget("a.csv")
    assert agency.build(raw.raw_afc, raw.row_ledger).ledger() == {"kept": 1, outcome: 2}
    assert find_damage(Store(agency.root), thorough=True) == []


def test_an_erased_card_goes_from_the_survey_without_its_zeros_and_from_others_answers(agency):
    erase(agency, ONE)
    agency.receive()
    agency.land("survey/wave.csv", f"{SURVEY}410041,yes,2019-05-20,\n{OTHER},no,2019-05-20,with {ONE}\n")
    assert agency.build(raw.survey).rows("select rider_id, answers from survey") == [
        (agency.rider_id(OTHER), {"note": "with #"})
    ]


def test_a_questionnaire_stays_if_its_shorter_number_is_another_riders_card(agency):
    agency.land("afc/b.csv", RIDES + ride("410041", "A 08:00"))
    agency.land("survey/s.csv", SURVEY + "410041,yes,2019-05-06,\n")
    agency.receive()
    erase(agency, ONE)
    assert agency.build(raw.survey).rows("select rider_id from survey") == [(agency.rider_id("410041"),)]


def test_an_expired_month_loses_cash_fares_questionnaires_and_quoted_values(agency):
    agency.land("afc/b.csv", RIDES + ride("", "A 08:00") + ride(ONE, "A soon"))
    agency.land("survey/wave.csv", f"{SURVEY}{ONE},yes,2019-05-20,\n{OTHER},no,{JUNE},\n")
    expire_may(agency)
    agency.build(raw.raw_afc, raw.survey, raw.row_ledger, raw.rejected_rows)
    assert agency.rides() == ["B 09:00 > ? ?"]
    assert agency.rows("select survey_date::varchar from survey") == [(JUNE,)]
    assert agency.rows("select reason, detail from rejected_rows") == [("bad_board_time", None)]
    assert agency.rows("select distinct last_day from row_ledger where file = 'b.csv'") == [
        (date(2019, 5, 6),)
    ]


def test_a_month_reopens_only_from_files_that_are_landed(agency):
    expire_may(agency)
    path = agency.root / "landing/afc/a.csv"
    content = path.read_text()
    path.unlink()
    agency.receive()
    with pytest.raises(UsageError, match="such as landing/afc/a"):
        reopen_month(Store(agency.root), MAY)

    agency.land("afc/a.csv", content)
    agency.receive()
    reopen_month(Store(agency.root), MAY)
    assert agency.build(raw.raw_afc, raw.row_ledger).ledger() == {"kept": 2}


def test_one_lost_record_is_mended_and_the_loss_of_both_stops_everything(agency):
    store = Store(agency.root)
    erase(agency, ONE)
    agency.receive()
    (store.archive / "removals.json").write_text("{")
    assert [damage.is_repairable for damage in find_damage(store)] == [True]
    agency.receive()
    assert find_damage(store) == []

    for path in store.archive.glob("removals*"):
        path.unlink()
    assert [damage.is_repairable for damage in find_damage(store)] == [False]
    with pytest.raises(DataError, match="riders would return"):
        agency.receive()


@pytest.mark.parametrize(
    ("files_of", "operators_now", "applies"),
    [
        ("north", {"", "north", "south"}, True),
        ("south", {"", "north", "south"}, False),
        ("", {"", "north", "south"}, False),
        pytest.param("", {"", "south"}, True, id="north is no longer told apart"),
        pytest.param("nord", {"", "nord", "south"}, True, id="north is renamed"),
    ],
)
def test_an_operators_erased_card_stays_erased_when_the_operators_change(files_of, operators_now, applies):
    erasure = Erasure(day=MAY, riders=set(), cards={"north": {"card"}}, operators={"", "north", "south"})
    assert bool(erasure.cards_in_files_of(files_of, operators_now)) == applies
