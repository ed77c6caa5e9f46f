"""The short CSV files that people keep by hand: lookups, and lists of cards."""

import csv
from pathlib import Path

from pt_pipeline.errors import UsageError


def read_lines(path: Path) -> dict[int, list[str]]:
    """The trimmed cells of each line that is not blank, by the line's number."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            # In much of Europe, a spreadsheet saves "CSV" with semicolons.
            separator = max(",;\t", key=file.readline().count)
            file.seek(0)
            rows = csv.reader(file, delimiter=separator, strict=True)
            lines = [[cell.strip() for cell in cells] for cells in rows]
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    except (UnicodeDecodeError, csv.Error):
        raise UsageError(f'{path} is not a list in UTF-8 text. Save it again as "CSV UTF-8".') from None
    return {line: cells for line, cells in enumerate(lines, 1) if any(cells)}
