from dataclasses import replace
from datetime import date

import pytest

from pt_pipeline.database import scalar
from pt_pipeline.errors import UsageError
from pt_pipeline.settings import load_settings
from pt_pipeline.simulation import Scenario, Simulation, simulate
from pt_pipeline_tests.simulation.cities import WEEKEND, landed, simulated, values

SMALL = Scenario(riders=200, days=2, gps=False)


def test_a_day_is_the_same_when_written_alone_in_another_project(city, root, tmp_path):
    simulation = Simulation(tmp_path, WEEKEND)
    rides = simulation.write_day(date(2019, 5, 11), truth=False)
    simulation.write_survey()
    assert len(landed(tmp_path)) == 5
    assert landed(tmp_path).items() <= landed(root).items()
    assert rides == scalar(city, "select count(*) from rides where service_date = '2019-05-11'")
    assert not list(tmp_path.glob("truth/rides*"))


def test_another_seed_is_another_city(tmp_path):
    simulate(tmp_path / "one", SMALL)
    simulate(tmp_path / "other", replace(SMALL, seed=1))
    assert not landed(tmp_path / "one").items() & landed(tmp_path / "other").items()


def test_the_way_that_records_are_kept_does_not_change_the_rides(tmp_path):
    rides = """
        select rider, board_time, board_stop, alight_time, alight_stop
        from rides join riders using (rider_id) order by all
    """
    changed = replace(SMALL, records="tap_on", wrong_clock_share=1)
    with simulated(tmp_path / "one", SMALL) as one, simulated(tmp_path / "other", changed) as other:
        assert one.sql(rides).fetchall() == other.sql(rides).fetchall()


def test_riders_simulated_in_groups_are_all_there_and_all_different(tmp_path, monkeypatch):
    monkeypatch.setattr("pt_pipeline.simulation.city.GROUP_RIDERS", 150)
    with simulated(tmp_path, replace(SMALL, riders=400)) as db:
        assert values(db, "select rider from riders") == set(range(400))
        groups = "from riders semi join rides using (rider_id) group by rider // 150"
        assert len(values(db, f"select string_agg(kind, '' order by rider)[:60] {groups}")) == 3


def test_the_settings_say_that_the_city_is_made_up(city, root):
    assert (root / "pipeline.toml").read_text().startswith("simulated = true")
    settings = load_settings(root)
    assert (settings.start_date, settings.end_date) == (date(2019, 5, 10), date(2019, 5, 12))
    assert (settings.timezone, settings.country) == ("Asia/Shanghai", "CN")


def test_existing_settings_are_kept_and_each_day_is_announced(tmp_path):
    (tmp_path / "pipeline.toml").write_text("# mine")
    days = []
    simulate(tmp_path, SMALL, days.append)
    assert days == [date(2019, 5, 1), date(2019, 5, 2)]
    assert (tmp_path / "pipeline.toml").read_text() == "# mine"


def test_the_truth_holds_no_card_number(city):
    cards = {card.lstrip("0") for card in values(city, "select card_id from afc")}
    for table in ["riders", "rides"]:
        cells = {str(cell).lstrip("0") for row in city.table(table).fetchall() for cell in row}
        assert cells and not cards & cells


def test_a_folder_with_real_data_is_refused_untouched(tmp_path):
    (tmp_path / "landing" / "afc").mkdir(parents=True)
    (tmp_path / "landing" / "afc" / "may.csv").write_text("card_id,board_time\n")
    with pytest.raises(UsageError, match="already holds other data"):
        simulate(tmp_path, SMALL)
    assert [path.name for path in tmp_path.iterdir()] == ["landing"]


def test_a_folder_takes_its_own_scenario_again_but_no_other(tmp_path):
    simulate(tmp_path, SMALL)
    simulate(tmp_path, SMALL)
    with pytest.raises(UsageError, match="already holds other data"):
        simulate(tmp_path, replace(SMALL, seed=1))


def test_a_city_of_one_rider_who_stays_at_home_gives_empty_files(tmp_path):
    simulate(tmp_path, replace(SMALL, riders=1, days=1, rare_share=1, seed=1))
    assert landed(tmp_path)["afc_2019-05-01.csv"].count(b"\n") == 1


@pytest.mark.parametrize("wrong", [{"riders": 0}, {"records": "paper"}, {"wrong_clock_share": 25}])
def test_an_impossible_scenario_names_the_field(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Scenario(**wrong)
