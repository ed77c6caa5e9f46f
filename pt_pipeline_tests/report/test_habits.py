import pytest

from pt_pipeline.report.sections.habits import indicators_by_segment
from pt_pipeline.report.theme import to_svg
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline_tests.report.month import calendar, load_month, riders


@pytest.mark.parametrize(
    ("complete_days", "days", "caption"),
    [(6, 1, "counted in 6 complete days"), (28, 20, "scaled up to a whole month")],
)
def test_a_few_days_are_not_scaled_up_to_a_month(db, complete_days, days, caption):
    load_month(db, service_days=calendar(complete_days), **riders(student=10))
    figure = indicators_by_segment(db, PrivacySettings())
    days_travelled = to_svg(figure.chart).partition("Days travelled (ATD)")[0]
    assert f"Students: median {days}," in days_travelled
    assert caption in figure.caption
