from pathlib import Path

import pytest

from pt_pipeline.errors import UsageError
from pt_pipeline.folders import TEMPLATE
from pt_pipeline.settings import load_settings

REQUIRED = 'timezone = "Asia/Seoul"\nstart_date = 2019-05-01\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timezone = "UTC"', "start_date is required"),
        ('timezone = "Mars/Olympus"\nstart_date = 2019-05-01', "timezone: not a time zone"),
        (REQUIRED + "end_date = 2019-04-01", "end_date is before start_date"),
        (REQUIRED + 'country = "Korea!"', "country: no holiday calendar"),
        (
            REQUIRED + "[chains]\nreturn_radius = 5",
            "chains.return_radius is not a setting. Did you mean return_radius_m",
        ),
        (REQUIRED + "[chains]\ncountry = 'KR'", "chains.country belongs in another block"),
        (
            REQUIRED + "[resources]\nworkers = 0",
            "resources.workers: Input should be greater than or equal to 1",
        ),
        (
            REQUIRED + "[[afc]]\n[[afc]]\nlayout = 'tap'",
            r"afc\[2\].layout: Input should be 'rides' or 'taps'",
        ),
        (REQUIRED + "country = KR", "line 3"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "pipeline.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_settings(tmp_path)


def test_settings_saved_by_notepad_are_read(tmp_path):
    (tmp_path / "pipeline.toml").write_text(REQUIRED, encoding="utf-8-sig", newline="\r\n")
    assert load_settings(tmp_path).timezone == "Asia/Seoul"


def test_a_folder_without_settings_says_how_to_make_them(tmp_path):
    with pytest.raises(UsageError, match="pt-pipeline init"):
        load_settings(tmp_path)


def test_the_default_project_is_what_init_makes():
    default = Path(__file__).parents[1] / "data"
    assert (default / "pipeline.toml").read_text() == TEMPLATE.read_text()
    assert load_settings(default).end_date is None
