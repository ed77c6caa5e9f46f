import shutil

import pytest

from pt_pipeline_tests.projects import days_from, land_rides, new_project, update
from pt_pipeline_tests.removal.traces import card

SMALL_MODEL = """
[model]
min_respondents = 30
networks = 3
folds = 3
fold_repeats = 1
trial_repeats = 2
[segments]
min_working_days = 2
rule_min_days = 1
"""


@pytest.fixture(scope="session")
def surveyed_once(tmp_path_factory):
    root = new_project(tmp_path_factory.mktemp("surveyed"), SMALL_MODEL)
    for name, first, riders in [("may", "05-06", range(40)), ("june", "06-03", range(10, 40))]:
        land_rides(root, f"{name}.csv", *days_from(first, 3), riders=riders[::2])
        land_rides(root, f"{name}_shoppers.csv", first, riders=riders[1::2], to="Shop")
    answers = "".join(f"{card(rider)},{rider % 2 == 0},2019-05-20\n" for rider in range(40))
    (root / "landing/survey/wave.csv").write_text("card_id,is_commuter,survey_date\n" + answers)
    update(root)
    return root


@pytest.fixture
def surveyed(surveyed_once, tmp_path):
    """Three days of May, with a survey and a model, and three of June. Riders 0 to 9 travel only in May."""
    root = shutil.copytree(surveyed_once, tmp_path / "project")
    update(root)
    return root
