"""From a planned survey to a model, and from there to another project."""

import csv

import pytest

from pt_pipeline.cli.planning import plan_survey
from pt_pipeline.cli.results import export_rows
from pt_pipeline.errors import UsageError
from pt_pipeline_tests.projects import days_from, land_rides, new_project, query, update

pytestmark = pytest.mark.services
CARDS = [f"9000{rider:08}" for rider in range(120)]
WORKERS = 70


def town(root, settings=""):
    new_project(root, settings)
    land_rides(root, "work.csv", *days_from("05-06", 5), *days_from("05-13", 4), riders=range(WORKERS))
    land_rides(root, "shops.csv", "05-07", riders=range(WORKERS, len(CARDS)), to="Shop")
    update(root)
    return root


def read(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_planned_survey_trains_a_model_that_another_project_can_borrow(tmp_path, capsys):
    root = town(tmp_path / "north", "[model]\nfold_repeats = 1\ntrial_repeats = 2\n")
    listed, plan = tmp_path / "cards.csv", tmp_path / "plan.csv"
    plan_survey(root, 80, None, None, plan)
    assert sum(int(band["quota"]) for band in read(plan)) == 80
    assert "points wide" in capsys.readouterr().out

    listed.write_text("123456789\n")
    with pytest.raises(UsageError, match="No card in"):
        plan_survey(root, 80, listed, None, plan)
    listed.write_text("\n".join(CARDS))
    plan_survey(root, 80, listed, None, plan)
    asked = {row["card_id"] for row in read(plan)}
    assert len(asked) == 80
    answers = "".join(f"{card},{CARDS.index(card) < WORKERS},2019-05-20\n" for card in asked)
    (root / "landing/survey/planned.csv").write_text("card_id,is_commuter,survey_date\n" + answers)
    update(root)
    plan_survey(root, 80, listed, None, plan)
    assert {row["card_id"] for row in read(plan)} == set(CARDS) - asked

    export_rows(root, "commuter_model", None, tmp_path / "south/model.json", None)
    other = town(tmp_path / "south", '[model]\nfile = "model.json"\n')
    count = "select method, commuters, commuters_low, commuters_high from commuter_share"
    assert query(other, count) == query(root, count)
    assert query(other, count)[0][:2] == ("model", WORKERS)
    assert "respondents in north (Asia/Shanghai), May 2019" in (other / "reports/2019-05.html").read_text()
    assert query(other, "select distinct is_borrowed from commuter_flows") == [(True,)]
