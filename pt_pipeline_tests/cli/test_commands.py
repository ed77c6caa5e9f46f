"""The commands, as a user runs them."""

import csv
import subprocess
import sys

import duckdb
import pytest

from pt_pipeline import Project
from pt_pipeline.orchestration.build.prerequisites import read_new_files
from pt_pipeline.orchestration.plan.planner import Planner
from pt_pipeline.simulation import Scenario, simulate
from pt_pipeline_tests.projects import land_rides, new_project, pt_pipeline, query


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    root = tmp_path_factory.mktemp("city")
    simulate(root, Scenario(riders=600, days=12, start="2019-05-13", fix_interval_s=60, survey_size=80))
    return root


@pytest.fixture(scope="module")
def cards(city):
    fares = f"read_csv('{city}/landing/afc/*.csv', all_varchar = true)"
    return [
        card
        for (card,) in duckdb.sql(
            f"select card_id from {fares} group by all order by count(*) desc"
        ).fetchall()
    ]


@pytest.fixture(scope="module")
def summary(city, cards):
    with sorted(city.glob("landing/afc/*.csv"))[0].open("a") as fares:
        print(f"{cards[0]},a row cut short", file=fares)
        print(f"adult,{cards[1]}" + f",{cards[1]}" * 9, file=fares)
    return pt_pipeline("run", "--project", city)


@pytest.mark.services
def test_a_run_ends_with_the_answer_and_where_to_find_it(city, summary):
    [(chains,)] = query(city, "select count(*) from travel_chains")
    [(share,)] = query(city, "select share from commuter_share")
    for expected in ("simulated", "kept", f"{chains:,}", f"{share:.1%}", "2019-05.html", "warehouse.duckdb"):
        assert expected in summary
    assert "DEBUG" not in summary and "Warning:" not in summary


@pytest.mark.services
def test_a_second_run_launches_nothing(city, summary):
    assert "Days to chains" in summary
    assert "Days to chains" not in pt_pipeline("run", "--project", city)


@pytest.mark.services
def test_no_card_number_is_anywhere_outside_the_landing_folders(city, cards, summary):
    printed = (
        summary + pt_pipeline("rider", cards[0], "--project", city) + pt_pipeline("status", "--project", city)
    )
    texts = {"the terminal": printed.encode()}
    for path in city.rglob("*"):
        if path.is_file() and not path.is_relative_to(city / "landing"):
            texts[path] = path.read_bytes()
            if path.suffix in (".duckdb", ".parquet"):  # compression would hide a number from a plain search
                texts[path] += _contents(path).encode()
    assert any(".dagster" in str(path) for path in texts) and any(".html" in str(path) for path in texts)
    for place, text in texts.items():
        assert not [card for card in cards[:20] if card.lstrip("0").encode() in text], place


def _contents(path):
    with duckdb.connect() as db:
        sources = [f"'{path}'"]
        if path.suffix == ".duckdb":
            db.execute(f"attach '{path}' as file (read_only)")
            sources = [
                f"file.{name}" for (name,) in db.sql("select table_name from duckdb_tables()").fetchall()
            ]
        return str(
            [db.sql(f"select string_agg(r::varchar) from {source} as r").fetchall() for source in sources]
        )


@pytest.mark.services
def test_export_gives_results_for_the_analysts_own_cards(city, cards, summary, tmp_path):
    (tmp_path / "cards.txt").write_text("\n".join(cards[:3]))
    out = tmp_path / "segments.csv"
    options = ["--project", city, "--month", "2019-05", "--cards", tmp_path / "cards.txt", "--out", out]
    pt_pipeline("export", "rider_segments", *options)
    rows = list(csv.DictReader(out.open(encoding="utf-8-sig")))
    assert sorted(row["card_id"].strip("'=\"") for row in rows) == sorted(cards[:3])


@pytest.mark.services
def test_status_tells_current_from_stale_from_no_data(tmp_path):
    land_rides(new_project(tmp_path), "may.csv", "05-06", "05-07")
    pt_pipeline("run", "--project", tmp_path)
    land_rides(tmp_path, "late.csv", "05-07", riders=[99])

    assert "Files not read yet, whose days may change: 1 in landing/afc" in pt_pipeline(
        "status", "--project", tmp_path
    )
    assert len(Planner(Project(tmp_path)).deliveries.listed("afc")) == 1

    read_new_files(Project(tmp_path))
    lines = [" ".join(line.split()) for line in pt_pipeline("status", "--project", tmp_path).splitlines()]

    assert lines[1:6] == [
        "2019-05 stale 2019-05-01 to 2019-05-05 no data",
        "2019-05-06 current",
        "2019-05-07 stale",
        "2019-05-08 to 2019-05-31 no data",
        "2019-06 no data 2019-06-01 to 2019-06-30 no data",
    ]


@pytest.mark.services
def test_an_unreadable_file_fails_the_run_and_harms_no_other(tmp_path):
    land_rides(new_project(tmp_path), "may.csv", "05-06")
    (tmp_path / "landing/afc/[bold]notes.csv").write_text("who,when\nme,now\n")
    assert "landing/afc/[bold]notes.csv" in pt_pipeline("run", "--project", tmp_path, status=1)
    assert query(tmp_path, "select count(*) from travel_chains") == [(24,)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--from", "May"], "not a month such as 2019-05"),
        (["run", "--from", "2019-06", "--to", "2019-05"], "--to is before --from"),
        (["export", "chains", "--out", "x.csv"], "travel_chains"),
        (["rider", "1"], "no results yet"),
        (["forget", "nothing.csv"], "not a delivery"),
        (["worker"], "no [cluster] block"),
    ],
)
def test_wrong_usage_is_explained(tmp_path, arguments, message):
    assert message in pt_pipeline(*arguments, "--project", new_project(tmp_path), status=2)


def test_made_up_riders_never_join_real_ones(tmp_path):
    land_rides(new_project(tmp_path), "real.csv", "05-06")
    assert "already holds other data" in pt_pipeline("demo", "--project", tmp_path, status=2)
    assert "already a project" in pt_pipeline("init", tmp_path, status=2)


def test_help_imports_none_of_the_pipeline():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys, pt_pipeline.cli; print(*sys.modules)"]
    )
    assert not {b"duckdb", b"dagster", b"pydantic"} & set(loaded.split())
