"""The monthly report: what it holds, in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.report.blocks import Block, BlockMaker
from pt_pipeline.report.headline import headline_of
from pt_pipeline.report.sections import (
    candidates,
    commutes,
    days,
    districts,
    experiments,
    flows,
    habits,
    matrix,
    quality,
    routes,
    scores,
    segments,
    survey,
    transfers,
    weeks,
)
from pt_pipeline.report.writing import write_page
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.settings.service import DirectServiceSettings

COMMUTERS = "more commuters, and enough complete days to tell who they are"
FARES = "fare records of more riders on a complete day"


@dataclass(frozen=True)
class Section:
    title: str
    makers: list[BlockMaker]
    needs: str
    """What would fill the section, for when it is empty."""

    def blocks(self, db: DuckDBPyConnection, privacy: PrivacySettings) -> list[Block]:
        made = filter(None, (make(db, privacy) for make in self.makers))
        return [block for some in made for block in (some if isinstance(some, Sequence) else [some])]


def sections_of(demand: DemandSettings, direct_service: DirectServiceSettings) -> list[Section]:
    return [
        Section("Commute times", [commutes.key_figures, commutes.durations, commutes.longest], COMMUTERS),
        Section("Hybrid working", [weeks.patterns, weeks.weekdays], COMMUTERS),
        Section(
            "Routes and stops", [partial(routes.busiest_routes, demand=demand), routes.busiest_stops], FARES
        ),
        Section(
            "Districts",
            [districts.where_commuters_live, flows.flow_map, flows.largest_flows, matrix.journeys_by_zone],
            f"{FARES}, with their stops",
        ),
        Section(
            "Transfers",
            [transfers.transfer_places],
            "more riders who change at one place",
        ),
        Section(
            "Direct buses",
            [partial(candidates.direct_buses, bus=direct_service)],
            "a corridor on which enough commuters leave at about the same time, and would gain by one",
        ),
        Section("Day by day", [days.journeys_per_day], "fare records of this month, in landing/afc"),
        Section(
            "Who travels", [segments.segment_shares, segments.share_by_activity, segments.movement], FARES
        ),
        Section(
            "When and how",
            [habits.departure_times, habits.indicators_by_segment, transfers.transfer_gaps],
            FARES,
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
    ]


def write_report(
    db: DuckDBPyConnection,
    month: date,
    privacy: PrivacySettings,
    demand: DemandSettings,
    direct_service: DirectServiceSettings,
    simulated: bool,
    out: Path,
) -> str:
    """Write the page to `out`, and return the answer that it opens with."""
    headline, sections = headline_of(db, privacy), sections_of(demand, direct_service)
    blocks = {section.title: section.blocks(db, privacy) for section in sections}
    write_page(
        "report.html",
        out,
        privacy,
        period=f"{month:%B %Y}",
        simulated=simulated,
        headline=headline,
        destinations=quality.destinations(db),
        sections=blocks,
        lacking=[section for section in sections if not blocks[section.title]],
    )
    return headline.answer
