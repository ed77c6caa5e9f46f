"""The terminal. Markup is off, so that users' text is printed as it is."""

import io
import os
import sys
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal's encoding may lack a file's script
    sys.stdout.reconfigure(errors="backslashreplace")
console = Console(markup=False, emoji=False, highlight=False)


def progress_bars() -> Progress:
    columns = TextColumn("{task.description:<24}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True))


def say(text: str = "", style: str | None = None) -> None:
    """Print a line unbroken, so that a path or a message can be copied."""
    console.print(text, style=style, soft_wrap=True)


def short_path(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)
