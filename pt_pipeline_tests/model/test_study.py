import pytest

from pt_pipeline.database import connect
from pt_pipeline.orchestration.assets.model import model_study
from pt_pipeline.orchestration.assets.survey import survey_matches
from pt_pipeline_tests.model.riders import answer, load_month, population, rows_of, run
from pt_pipeline_tests.support import broken_rules


@pytest.fixture(scope="module")
def study():
    with connect(threads=2) as db:
        load_month(db, people := population(189), map(answer, people))
        run(db, survey_matches, model_study)
        yield db


def varied(db, column):
    found = db.sql(f"select distinct {column} from model_trials where experiment = '{column}' order by all")
    return [value for (value,) in found.fetchall()]


def test_the_papers_experiments_are_all_run(study):
    assert varied(study, "hidden_units") == list(range(3, 14))
    assert len(varied(study, "training_function")) == 5
    assert varied(study, "learning_rate") == [0.001, 0.01, 0.1, 0.5]
    assert varied(study, "training_size") == [29, 58, 87, 116, 145]
    assert not any(broken_rules(study, table) for table in model_study.writes)


def test_the_holdout_is_the_papers_145_to_44(study):
    extended, paper = rows_of(study, "from model_holdout order by features")
    right, wrong = (
        paper["commuters_right"] + paper["others_right"],
        paper["commuters_missed"] + paper["others_mistaken"],
    )
    assert (paper["training_size"], right + wrong) == (145, 44)
    assert paper["accuracy"] == pytest.approx(right / 44, abs=1e-6)
    assert extended["accuracy"] > 0.9


def test_rprop_needs_far_fewer_epochs_than_gradient_descent(study):
    found = study.sql(
        "select training_function, epochs from model_trials where experiment = 'training_function'"
    )
    epochs = dict(found.fetchall())
    assert epochs["rprop"] < epochs["gradient_descent"] / 3
