"""Finding the user's own suites of expectations: `expectations/<table>.json` or `<table>.<anything>.json`."""

import difflib
from collections import defaultdict
from pathlib import Path

from pt_pipeline.errors import UsageError
from pt_pipeline.tables.catalogue import TABLES

FOLDER = "expectations"


def suite_files(root: Path) -> dict[str, list[Path]]:
    """By the name of the table that they are for."""
    found = defaultdict(list)
    for path in sorted((root / FOLDER).glob("[!.]*.json")):
        if (name := path.name.partition(".")[0]) not in TABLES:
            [closest] = difflib.get_close_matches(name, TABLES, n=1, cutoff=0)
            raise UsageError(
                f"{path} is named after no table. Name it after the one to check, as in {closest}.json."
            )
        found[name].append(path)
    return dict(found)
