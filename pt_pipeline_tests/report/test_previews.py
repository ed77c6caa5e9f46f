import subprocess
import sys

import pytest

from pt_pipeline.orchestration.plan.pipeline import STEPS
from pt_pipeline.report.previews import CHARTS, previews
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline_tests.report.month import full_month
from pt_pipeline_tests.support import load


@pytest.mark.parametrize("name", CHARTS)
def test_a_table_is_pictured_from_what_its_own_step_sees(db, name):
    [step] = [step for step in STEPS if name in {table.name for table in step.writes}]
    month = full_month()
    for table in {*step.writes, *(reading.table for reading in step.reads)}:
        load(db, table, month.get(table.name, ()))

    pictures = previews(db, name, PrivacySettings())

    assert len(pictures) == len(CHARTS[name])
    assert all(picture.startswith(b"\x89PNG") for picture in pictures.values())


def test_nothing_to_draw_does_not_import_altair():
    script = """
import sys, duckdb
from pt_pipeline.report.previews import previews
db = duckdb.connect()
db.execute("create table model_scores (kappa double)")
print(previews(db, "model_scores", None), previews(db, "stops", None), "altair" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "{} {} False"
