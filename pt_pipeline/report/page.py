"""The monthly report: what it holds, in what order."""

from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import BlockMaker
from pt_pipeline.report.headline import headline_of
from pt_pipeline.report.sections import (
    days,
    experiments,
    flows,
    habits,
    quality,
    scores,
    segments,
    survey,
    transfers,
)
from pt_pipeline.report.style import TEMPLATES, printable
from pt_pipeline.report.theme import to_svg
from pt_pipeline.settings.operations import PrivacySettings


@dataclass(frozen=True)
class Section:
    title: str
    makers: list[BlockMaker]
    needs: str
    """What would fill the section, for when it is empty."""


SECTIONS = [
    Section("Day by day", [days.journeys_per_day], "fare records of this month, in landing/afc"),
    Section(
        "Who travels",
        [segments.segment_shares, segments.share_by_activity, segments.movement],
        "fare records for a complete day of this month",
    ),
    Section(
        "When and how",
        [habits.departure_times, habits.indicators_by_segment],
        "fare records for a complete day of this month",
    ),
    Section(
        "Home to work",
        [flows.flow_map, flows.largest_flows],
        "enough commuters between the same two zones, and stops with coordinates in landing/network",
    ),
    Section("Transfers", [transfers.transfer_gaps], "more riders who make one ride soon after another"),
    Section(
        "The model",
        [
            scores.rivals,
            scores.ensemble_confusion,
            scores.paper_confusion,
            scores.calibration,
            experiments.hidden_sizes,
            experiments.learning_curve,
            experiments.training_functions,
        ],
        "a survey in landing/survey that asks enough card holders whether they commute",
    ),
    Section(
        "The survey",
        [survey.funnel, survey.reliability, survey.demographics],
        "questionnaires with card numbers, in landing/survey",
    ),
    Section(
        "Data quality",
        [
            quality.row_ledger,
            quality.stop_sources,
            quality.self_audit,
            quality.reader_clocks,
            quality.position_offsets,
            quality.incomplete_days,
            quality.failed_checks,
        ],
        "files for this month, in the landing folders",
    ),
]


def write_report(
    db: DuckDBPyConnection, month: date, privacy: PrivacySettings, simulated: bool, out: Path
) -> str:
    """Write the page to `out`, and return the answer that it opens with."""
    headline = headline_of(db, privacy)
    page = TEMPLATES.get_template("report.html").render(
        month=f"{month:%B %Y}",
        simulated=simulated,
        headline=headline,
        sections=[
            (section, [block for make in section.makers if (block := make(db, privacy))])
            for section in SECTIONS
        ],
        min_group_riders=privacy.min_group_riders,
        version=version("pt-pipeline"),
        to_svg=to_svg,
    )
    out.write_text(printable(page), encoding="utf-8")
    return headline.answer
