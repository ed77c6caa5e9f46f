"""`pt-pipeline rider` and `pt-pipeline export`."""

from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection

from pt_pipeline.cli.terminal import say, short_path
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.model.ensemble import served_row
from pt_pipeline.project import Project
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline.tables.model import COMMUTER_MODEL
from pt_pipeline.tables.results import COMMUTER_SHARE


def show_rider(root: Path, card: str, month: date | None, out: Path | None) -> None:
    from pt_pipeline.report.rider import draw_rider

    project = Project(root)
    month = built_month(project, month)
    [rider_id] = project.rider_ids([card])
    if out is None:
        out = project.root / "riders" / f"{month:%Y-%m}-{rider_id}.html"
        out.parent.mkdir(mode=0o770, exist_ok=True)
    for line in draw_rider(project.connect(month), rider_id, month, project.settings, out):
        say(line)
    say(f"Picture: {short_path(out)}")


def export_rows(root: Path, name: str, month: date | None, out: Path, cards: Path | None) -> None:
    from pt_pipeline.report.export import export_table

    project = Project(root)
    if name not in TABLES:
        raise UsageError(f"There is no table {name!r}. The tables are: {', '.join(TABLES)}.")
    db = project.connect(month and built_month(project, month))
    if TABLES[name] is COMMUTER_MODEL and out.suffix.lower() == ".json" and not cards:
        _export_model(project, db, out)
        return
    rows = export_table(db, TABLES[name], out, cards, project_key(project.root), project.settings.operators)
    say(f"Wrote {rows:,} rows to {out}")
    served = served_row(db)
    if served["is_borrowed"] and TABLES[name].group in ("results", "demand"):
        say(served["note"])


def _export_model(project: Project, db: DuckDBPyConnection, out: Path) -> None:
    from pt_pipeline.model.lending import lend_model
    from pt_pipeline.report.output import draft_of

    model = lend_model(db, project.root.name)
    with draft_of(out) as draft:
        draft.write_text(model.as_file(project.settings.today), encoding="utf-8")
    say(f"Wrote the model to {out}")
    say(f'To use it in another project, copy it there and set file = "{out.name}" under [model].')
    if model.is_simulated:
        say("It was trained on simulated riders, so only a simulated project will take it.")


def built_month(project: Project, month: date | None) -> date:
    """`month`, or the latest, if it has results."""
    built = project.store.partitions(COMMUTER_SHARE)
    if not built:
        raise UsageError(f"{project.root} has no results yet. Use `pt-pipeline run` first.")
    if month and month not in built:
        raise UsageError(
            f"{month:%Y-%m} has no results. These have: {', '.join(f'{m:%Y-%m}' for m in built)}."
        )
    return month or built[-1]
