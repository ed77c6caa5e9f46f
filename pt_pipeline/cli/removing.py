"""`pt-pipeline erase` and `pt-pipeline reopen`."""

from collections.abc import Collection
from datetime import date
from pathlib import Path

from pt_pipeline.cli.problems import show_problems
from pt_pipeline.cli.running import run_project, update_project
from pt_pipeline.cli.terminal import console, say
from pt_pipeline.errors import UsageError
from pt_pipeline.ingest.archive.purging import card_operators
from pt_pipeline.ingest.archive.reopening import reopen_month
from pt_pipeline.orchestration.build.erasing import Receipt, erase
from pt_pipeline.orchestration.build.prerequisites import read_new_files
from pt_pipeline.project import Project
from pt_pipeline.report.card_list import read_cards

PLACES_SHOWN = 20


def erase_cards(root: Path, given: tuple[str, ...], file: Path | None) -> int:
    """Erase, print the receipt, build the totals again, and return the exit status."""
    project = Project(root)
    if not (cards := list(dict.fromkeys([*given, *(read_cards(file) if file else ())]))):
        raise UsageError("Give the cards to erase, or a list of them with --cards FILE.")
    with console.status("Erasing"):
        receipt = erase(project, cards)
    show_receipt(receipt, project)
    say("\nThe riders are gone. Now building the totals that counted them; if you stop this, `run` goes on.")
    return int(show_problems(update_project(project)))


def reopen(root: Path, month: date) -> int:
    project = Project(root)
    read_new_files(project)
    say(f"Reopened {month:%B %Y}. Landed files to read again: {reopen_month(project.store, month):,}.")
    return run_project(root)


def show_receipt(receipt: Receipt, project: Project) -> None:
    cards = "1 card" if receipt.cards == 1 else f"{receipt.cards:,} cards"
    say(f"Receipt: erased {cards} from {project.root} on {project.settings.today}.", "bold")
    say("Their rows in any later or re-sent file will be removed as it is read.")
    if before := receipt.erased_before:
        say(f"Already erased, last on {max(before.values())}: {_places(before, receipt)}.")
    if receipt.unknown:
        operator = max(card_operators(project.settings))
        hint = f" An operator's own card is written as {operator}:NUMBER." if operator else ""
        say(
            f"The archive had no fare of {_places(receipt.unknown, receipt)}. Unless those have expired, "
            f"check the spelling and any leading zeros, and erase again.{hint}",
            "yellow",
        )
    _show_counts("Rows removed from the archive", receipt.archive_rows)
    _show_counts("Rows removed from tables", receipt.table_rows)
    say(f"\nPictures removed from riders/: {receipt.pictures:,}", "bold")
    _show_files("Landed files that still hold them, which the pipeline never changes", receipt.landed_files)
    if receipt.unsearched_files:
        _show_files("Landed files that could not be searched", receipt.unsearched_files)
    say(
        "\nNot reached: backups, exports, pictures saved with --out, and your own tables in warehouse.duckdb."
    )


def _places(places: Collection[int], receipt: Receipt) -> str:
    """Cards by their place in the list, since the receipt holds no card number."""
    if len(places) == receipt.cards:
        return "the card" if receipt.cards == 1 else "all of the cards"
    more = f" and {len(places) - PLACES_SHOWN:,} more" if len(places) > PLACES_SHOWN else ""
    shown = ", ".join(map(str, sorted(places)[:PLACES_SHOWN]))
    return f"{'the card in place' if len(places) == 1 else 'the cards in places'} {shown}{more}"


def _show_counts(title: str, counts: dict[str, int]) -> None:
    say(f"\n{title}: {sum(counts.values()):,}", "bold")
    for name, count in counts.items():
        say(f"  {count:>9,}  {name}")


def _show_files(title: str, labels: list[str]) -> None:
    say(f"\n{title}: {len(labels):,}", "bold")
    for label in labels:
        say(f"  {label}")
