from datetime import date

from pt_pipeline.orchestration.assets.survey import survey_matches
from pt_pipeline.tables.survey import SURVEY_FUNNEL, SURVEY_JOIN
from pt_pipeline_tests.model.riders import answer, days_of, load_month, rider, run
from pt_pipeline_tests.support import MONTH, broken_rules

JUNE = date(2019, 6, 1)


def matched(db, columns, people, answers, days=None):
    load_month(db, people, answers, days)
    run(db, survey_matches)
    return db.sql(f"select {columns} from survey_join order by month, rider_id").fetchall()


def test_the_funnel_accounts_for_every_questionnaire(db):
    good, repeated, torn, silent = rider(1), rider(2), rider(3), rider(4)
    student, placeless, shared = rider(5, card_type="student"), rider(6, odcn=0), rider(7, is_flagged=True)
    people = [good, repeated, torn, silent, student, placeless, shared]
    answers = [
        *(
            answer(person)
            for person in [good, repeated, repeated, torn, student, placeless, shared, rider(8)]
        ),
        answer(torn, is_commuter=False),
        answer(silent, is_commuter=None),
    ]
    assert matched(db, "rider_id", people, answers) == [(1,), (2,)]
    assert db.sql("select stage, respondents, lost from survey_funnel order by position").fetchall() == [
        ("questionnaires", 10, 0),
        ("answered", 9, 1),
        ("distinct", 7, 2),
        ("consistent", 6, 1),
        ("card_found", 5, 1),
        ("adult", 4, 1),
        ("travelled", 2, 2),
    ]
    assert broken_rules(db, SURVEY_FUNNEL) == {"answers_agree"}
    assert broken_rules(db, SURVEY_JOIN) == set()


def test_each_wave_joins_its_own_month_and_may_change_its_answer(db):
    may, june = rider(1, atd=20.0), rider(1, month=JUNE, atd=3.0)
    answers = [answer(may), answer(june, is_commuter=False)]
    assert matched(db, "month, is_commuter, atd", [may, june], answers, days_of() + days_of(JUNE)) == [
        (MONTH, True, 20),
        (JUNE, False, 3),
    ]


def test_a_month_too_short_to_judge_teaches_nothing(db):
    assert matched(db, "rider_id", [rider(1)], [answer(rider(1))], days_of(complete=7)) == []


def test_a_blank_weight_is_an_ordinary_one(db):
    people = [rider(1), rider(2), rider(3)]
    answers = [
        answer(person, weight=weight) for person, weight in zip(people, [900, None, 1100], strict=True)
    ]
    assert matched(db, "weight", people, answers) == [(900,), (1000,), (1100,)]


def test_a_survey_of_unknown_cards_is_warned_of(db):
    assert matched(db, "rider_id", [rider(1)], [answer(rider(2))]) == []
    assert broken_rules(db, SURVEY_FUNNEL) == {"cards_are_found"}
