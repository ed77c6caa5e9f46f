import json
from datetime import date

import pytest

from pt_pipeline import Project
from pt_pipeline.cli.results import export_rows
from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.model.lending import lend_model
from pt_pipeline.model.reasons import main_reasons
from pt_pipeline.orchestration.assets import model, results
from pt_pipeline.orchestration.plan.versions import step_version
from pt_pipeline.settings.model import SegmentSettings
from pt_pipeline_tests.model.riders import CITY, TO_SEGMENTS, load_month, rows_of, run
from pt_pipeline_tests.projects import new_project

BORROWING = '[model]\nfile = "model.json"\n'


@pytest.fixture(scope="module")
def lent(trained):
    return lend_model(trained, "Northport")


def save(model, folder, **changes):
    model, file = model.model_copy(update=changes), json.loads(model.as_file(date(2019, 7, 1)))
    file |= {"model": model.model_dump(mode="json"), "sha256": model.checksum}
    (path := folder / "model.json").write_text(json.dumps(file))
    return str(path)


def test_a_borrowed_model_gives_the_same_count_and_interval_and_says_whose_it_is(db, trained, lent, tmp_path):
    load_month(db, CITY)
    run(db, *TO_SEGMENTS, results.feature_drift, model={"file": save(lent, tmp_path)})
    for table in ("rider_segments", "commuter_share", "commuter_bands"):
        figures = (
            f"select columns(lambda name: name not in ('note', 'is_borrowed')) from {table} order by all"
        )
        assert rows_of(db, figures) == rows_of(trained, figures)
        assert db.sql(f"select distinct is_borrowed from {table}").fetchall() == [(True,)]
    [(note,)] = db.sql("select note from commuter_share").fetchall()
    assert "borrowed" in note and "150 survey respondents in Northport (UTC), May 2019" in note
    assert note in main_reasons(db, 0, SegmentSettings())
    assert db.sql("select count(*), max(psi) from feature_drift").fetchall() == [(len(lent.inputs), 0)]
    assert lend_model(db, "Southport") == lent


def test_a_model_of_simulated_riders_is_refused_for_real_ones(db, lent, tmp_path):
    load_month(db, CITY[:5])
    borrowing = {"file": save(lent, tmp_path, is_simulated=True)}
    with pytest.raises(DataError, match="trained on simulated riders"):
        run(db, *TO_SEGMENTS, model=borrowing)
    run(db, *TO_SEGMENTS, model=borrowing, simulated=True)
    assert "150 simulated respondents" in rows_of(db, "from commuter_share")[0]["note"]


def test_another_model_in_the_file_makes_the_step_stale_but_another_layout_does_not(lent, tmp_path):
    root, versions = new_project(tmp_path / "city", BORROWING), []
    path = root / "model.json"
    for change in (
        lambda: save(lent, root),
        lambda: path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True), "utf-8-sig"),
        lambda: save(lent, root, output_bias=1.5),
    ):
        change()
        versions.append(step_version(Project(root), model.model_training))
    assert versions[0] == versions[1] != versions[2]


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"inputs": ["atd); drop table indicators; --"]}, "must be a different indicator"),
        ({"output_weights": [1.0]}, "output_weights must have 12 entries"),
        ({"hidden_weights": [[1.0]] * 12}, "hidden_weights does not fit"),
        ({"output_bias": 1e300}, "output_bias"),
        ({"output_bias": float("nan")}, "output_bias"),
        ({"rule_limits": (0.0, 3.0)}, "rule_limits"),
        ({"band_days": [0, 8, 4, 15]}, "band_days does not fit"),
        ({"band_yeses": [(999.0, 0.0)] * 4}, "band_yeses does not fit"),
        ({"bin_riders": [[1]] * 9}, "bin_riders does not fit"),
        ({"trained_in": "\x1b[2J"}, "cannot be printed"),
    ],
)
def test_a_model_that_makes_no_sense_is_refused_whatever_its_checksum(lent, tmp_path, changes, why):
    root = new_project(tmp_path / "city", BORROWING)
    save(lent, root, **changes)
    with pytest.raises(UsageError, match=rf"model\.json is not a usable model .*{why}.*Make it again"):
        Project(root)


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        pytest.param(lambda file: file[:900], "Invalid JSON", id="cut short"),
        pytest.param(lambda file: b"\x80\x04pickle", "Invalid JSON", id="not text"),
        pytest.param(lambda file: b"[" * 100_000, "Invalid JSON", id="nested"),
        pytest.param(lambda file: file * 200, "too large", id="huge"),
        pytest.param(lambda file: file.replace(b"model 1", b"model 2"), "format", id="a later format"),
        pytest.param(lambda file: file.replace(b'ents": 150', b'ents": 950'), "damaged", id="a digit"),
    ],
)
def test_a_damaged_file_is_refused(lent, tmp_path, damage, why):
    root = new_project(tmp_path / "city", BORROWING)
    with pytest.raises(UsageError, match="is not a file"):
        Project(root)
    (root / "model.json").write_bytes(damage(lent.as_file(date(2019, 7, 1)).encode()))
    with pytest.raises(UsageError, match=why):
        Project(root)


def test_the_rule_is_no_model_to_export(tmp_path):
    with pytest.raises(UsageError, match="no model to export"):
        export_rows(new_project(tmp_path / "city"), "commuter_model", None, tmp_path / "model.json", None)
