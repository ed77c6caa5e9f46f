"""The `pt-pipeline` command. Each command imports its work when it runs, so that `--help` is instant."""

import sys
from datetime import date, datetime
from pathlib import Path
from typing import Any

import click

from pt_pipeline import __version__
from pt_pipeline.errors import DataError, UsageError
from pt_pipeline.folders import SETTINGS_FILE, SOURCES, create_project, default_project

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
DEMO = Path("data/demo")

project_option = click.option(
    "--project",
    "root",
    type=FOLDER,
    default=default_project,
    help="The project folder.  [default: $PT_PIPELINE_PROJECT, else this folder if it is one, else data]",
)


class Month(click.ParamType):
    name = "YYYY-MM"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> date:
        try:
            return datetime.strptime(value, "%Y-%m").date()
        except ValueError:
            self.fail(f"{value!r} is not a month such as 2019-05.", param, ctx)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def commands() -> None:
    """From fare-card records to travel chains, travel graphs and a commuter count.

    Exit status: 0 done, 1 some file or partition failed, 2 wrong usage or settings.
    """


@commands.command()
@click.option("--project", "root", type=FOLDER, default=DEMO, help="Where the made-up city goes.")
def demo(root: Path) -> None:
    """Simulate a city for a month and run everything."""
    from pt_pipeline.cli.running import run_project
    from pt_pipeline.cli.simulating import simulate_city

    if not (root / "truth").exists() or not any(root.glob("landing/survey/*.csv")):  # written last
        simulate_city(root)
    sys.exit(run_project(root))


@commands.command()
@click.argument("folder", type=FOLDER)
def init(folder: Path) -> None:
    """Create a project folder."""
    create_project(folder)
    click.echo(
        f"Created {folder}. Next:\n"
        f"  1. Set timezone and start_date in {folder / SETTINGS_FILE}.\n"
        f"  2. Copy fare files into {folder / 'landing/afc'}; `pt-pipeline inspect FILE` tries one.\n"
        f"  3. pt-pipeline run --project {folder}"
    )


@commands.command()
@click.argument("file", type=EXISTING)
@click.option("--source", type=click.Choice(SOURCES), help="What the file holds.  [default: guessed]")
@click.option("--project", "root", type=FOLDER, help="Whose settings apply.  [default: the file's project]")
def inspect(file: Path, source: str | None, root: Path | None) -> None:
    """Show how a file would be read, and the settings that it needs."""
    from pt_pipeline.cli.inspection import inspect_file
    from pt_pipeline.cli.terminal import console
    from pt_pipeline.settings import load_settings

    nearby = (
        folder for folder in [*file.resolve().parents, default_project()] if (folder / SETTINGS_FILE).exists()
    )
    root = root or next(nearby, None)
    sys.exit(0 if inspect_file(file, load_settings(root) if root else None, source, console, root) else 1)


@commands.command()
@project_option
@click.option("--from", "first", type=Month(), help="The first month.  [default: the earliest]")
@click.option("--to", "last", type=Month(), help="The last month.  [default: the latest]")
def run(root: Path, first: date | None, last: date | None) -> None:
    """Bring everything up to date, skipping what is current."""
    from pt_pipeline.cli.running import run_project

    sys.exit(run_project(root, first, last))


@commands.command()
@project_option
def status(root: Path) -> None:
    """Show which days and months are current, stale or failed."""
    from pt_pipeline.cli.status import show_status

    sys.exit(show_status(root))


@commands.command()
@click.argument("file", type=click.Path(path_type=Path))
@project_option
def forget(file: Path, root: Path) -> None:
    """Withdraw a delivery that was wrong, by its file or its number in `deliveries`."""
    from pt_pipeline.ingest.archive.withdrawal import withdraw
    from pt_pipeline.project import Project

    click.echo("\n".join(withdraw(Project(root).store, file)))
    click.echo("The sensor, or the next `pt-pipeline run`, rebuilds what it touched.")


@commands.command()
@click.argument("card", nargs=-1)
@project_option
@click.option("--cards", type=EXISTING, help="A list of card numbers to erase.")
def erase(card: tuple[str, ...], root: Path, cards: Path | None) -> None:
    """Remove riders for good, and print a receipt."""
    from pt_pipeline.cli.removing import erase_cards

    sys.exit(erase_cards(root, card, cards))


@commands.command()
@click.argument("month", type=Month())
@project_option
def reopen(month: date, root: Path) -> None:
    """Build a month that privacy.keep_months closed again, from its landed files."""
    from pt_pipeline.cli.removing import reopen

    sys.exit(reopen(root, month))


@commands.command()
@project_option
def verify(root: Path) -> None:
    """Check every stored file against its checksum."""
    from pt_pipeline.cli.verifying import verify_store

    sys.exit(verify_store(root))


@commands.command()
@project_option
@click.option("--port", type=click.IntRange(1, 65535), default=3000)
def ui(root: Path, port: int) -> None:
    """Serve the Dagster UI on this machine, and watch for new files."""
    from pt_pipeline.cli.serving import serve_ui

    sys.exit(serve_ui(root, port))


@commands.command()
@project_option
def worker(root: Path) -> None:
    """Take runs from the cluster's queue."""
    from pt_pipeline.cli.serving import serve_worker

    serve_worker(root)


@commands.command()
@click.argument("card_id")
@project_option
@click.option("--month", type=Month(), help="[default: the latest]")
@click.option("--out", type=FILE, help="An .html, .svg or .png file.  [default: in the project's riders]")
def rider(card_id: str, root: Path, month: date | None, out: Path | None) -> None:
    """Draw one rider's graph, indicators and verdict."""
    from pt_pipeline.cli.results import show_rider

    show_rider(root, card_id, month, out)


@commands.command()
@click.argument("table")
@project_option
@click.option("--out", type=FILE, required=True, help="A .csv, .parquet, .geojson, .omx or .json file.")
@click.option("--month", type=Month(), help="[default: all]")
@click.option("--cards", type=EXISTING, help="A list of card numbers: export those riders only.")
def export(table: str, root: Path, out: Path, month: date | None, cards: Path | None) -> None:
    """Write a table to a file."""
    from pt_pipeline.cli.results import export_rows

    export_rows(root, table, month, out, cards)


@commands.command("plan-survey")
@project_option
@click.option("--size", type=click.IntRange(1, 1_000_000), default=200, help="Usable answers to aim for.")
@click.option("--cards", type=EXISTING, help="The cards whose holders you can contact: sample from those.")
@click.option("--month", type=Month(), help="Whose travel to go by.  [default: the latest with verdicts]")
@click.option("--out", type=FILE, required=True, help="A .csv or .parquet file.")
def plan_survey(root: Path, size: int, cards: Path | None, month: date | None, out: Path) -> None:
    """Say whom to survey next, to narrow the commuter count's interval."""
    from pt_pipeline.cli import planning

    planning.plan_survey(root, size, cards, month, out)


@commands.command()
@click.argument("folder", type=FOLDER)
@click.option("--riders", default=5000)
@click.option("--days", default=31)
@click.option("--seed", default=0)
@click.option(
    "--records",
    type=click.Choice(["mixed", "full", "beijing", "tap_on"]),
    default="mixed",
    help="What buses record.",
)
@click.option("--exits/--no-exits", default=True, help="Whether the metro's gates record exits.")
def simulate(folder: Path, **scenario: Any) -> None:
    """Write a made-up city's landing files and their truth."""
    from pt_pipeline.cli.simulating import simulate_city

    simulate_city(folder, **scenario)
    click.echo(f"Simulated a city in {folder}. Next: pt-pipeline run --project {folder}")


def main() -> None:
    try:
        commands()
    except (UsageError, DataError) as error:
        click.echo(error, err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except Exception as error:
        # DuckDB, SQLite, Postgres and Redis each have an OperationalError, for faults of the machine.
        if not {"OSError", "OperationalError"} & {kind.__name__ for kind in type(error).__mro__}:
            raise
        click.echo(f"Stopped: {str(error).splitlines()[0]}", err=True)
        click.echo(
            "Check for a full disk, a missing permission or a stopped service. Nothing is lost.", err=True
        )
        sys.exit(1)
