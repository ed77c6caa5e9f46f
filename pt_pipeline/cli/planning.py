"""`pt-pipeline plan-survey`."""

from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from pt_pipeline.cli.results import built_month
from pt_pipeline.cli.terminal import say
from pt_pipeline.database import scalar
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.ingest.parse.cards import rider_ids
from pt_pipeline.model.ensemble import served_row
from pt_pipeline.model.planning import SurveyPlanner, fill
from pt_pipeline.project import Project
from pt_pipeline.report.card_list import read_cards
from pt_pipeline.report.export import export_table
from pt_pipeline.report.output import format_of
from pt_pipeline.tables.schema import Table

PLAN = Table(
    "plan", about="Whom to ask.", group="survey", period="whole", row="a band, or a card", columns=[]
)


def plan_survey(root: Path, size: int, cards: Path | None, month: date | None, out: Path) -> None:
    """Write the quotas or, given a list of cards, a sample of it that fills them."""
    format_of(out, (".csv", ".parquet"))
    if cards and cards.resolve() == out.resolve():
        raise UsageError(f"{out} is the list of cards. Choose another name for the plan.")
    project = Project(root)
    month = _month_with_verdicts(project, month)
    db = project.connect(month)
    planner = SurveyPlanner(db, project.settings.segments)
    bands = np.array(planner.evidence.band_names)
    listed = read_cards(cards) if cards else []
    if cards:
        ids = pa.array(
            rider_ids(db, project_key(project.root), listed, project.settings.operators), pa.uint64()
        )
    else:
        ids = db.sql("select rider_id from rider_segments").to_arrow_table()["rider_id"]
    candidates = planner.candidates(ids, project.settings.model.seed)
    available = np.array([len(band) for band in candidates])
    if not available.any():
        raise UsageError(
            f"No card in {cards} is a classified adult's in {month:%B %Y} that has not been surveyed. Check "
            "that the list spells card numbers as the fare files do, leading zeros included."
            if cards
            else f"Every adult who is classified in {month:%B %Y} has been surveyed already."
        )
    quotas = planner.quotas(size, available)
    if cards:
        plan = {"card_id": np.array(listed)[fill(quotas, candidates)], "band": bands.repeat(quotas)}
    else:
        days = planner.evidence.band_days
        plan = {"days_from": days, "band": bands, "adults": planner.adults, "quota": quotas}
    db.register(PLAN.name, pa.table(plan))
    export_table(db, PLAN, out, cards=None, key="")

    say(f"{f'Travel in {month:%B %Y}':26}{'Adults':>10}{'Surveyed':>10}{'Available':>11}{'Ask':>8}", "bold")
    for band in zip(bands, planner.adults, planner.evidence.band_respondents, available, quotas, strict=True):
        say("{:26}{:>10,}{:>10,}{:>11,}{:>8,}".format(*band))
    if quotas.sum() < size:
        say(f"Only {quotas.sum():,} cards can be asked.", "yellow")
    needed = project.settings.model.min_respondents
    if quotas.sum() + planner.evidence.band_respondents.sum() < needed:
        say(f"A model, and so an interval, needs {needed} respondents in all.", "yellow")
    for line in _outlook(planner, quotas):
        say(line)
    say(f"Wrote the plan to {out}")


def _month_with_verdicts(project: Project, month: date | None) -> date:
    latest = built_month(project, month)
    with project.connect(month) as db:
        found: date | None = scalar(
            db, "select max(month) from rider_segments where segment in ('commuter', 'non_commuter')"
        )
    if found is None:
        raise UsageError(
            f"No adult is classified in {latest:%B %Y}, or its riders' rows have expired, so there is nobody "
            "to plan for. The summary of `pt-pipeline run` says which."
        )
    return found


def _outlook(planner: SurveyPlanner, quotas: np.ndarray) -> list[str]:
    served, width = served_row(planner.db), planner.width(quotas)
    expected = f"about {100 * width:.1f} points wide, or {round(width * planner.adults.sum()):,} cards"
    if served["is_borrowed"]:
        own = f"Once model.file is removed, these answers alone should give an interval {expected}."
        return ["The plan rests on a borrowed model's verdicts.", own]
    if served["method"] == "rule":
        return [f"If nearly all answers agree with the rule, the share's 95% interval will be {expected}."]
    now = f"The share's 95% interval is {100 * planner.width(0 * quotas):.1f} points wide."
    return [f"{now} With these answers, expect it to be {expected}."]
