"""How often the index calls a change real in an unchanged city, and how large a change it would find.

Give it a built project of several simulated months.
"""

from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import median

import click

from pt_pipeline import Project
from pt_pipeline.report.trends.page import History


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    project, found = Project(folder), defaultdict(list)
    history = History(project.connect(), project.settings.privacy)
    for before, after in combinations(history.months, 2):
        for (measure, zone), change in history.between(before, after).items():
            value = history.value(before, measure, zone) or history.value(after, measure, zone)
            found["districts" if zone else "city", measure].append((change, value))
    for (scope, measure), changes in sorted(found.items()):
        real = sum(change.is_real for change, _ in changes)
        largest = max(abs(change.difference) / change.noise for change, _ in changes)
        noise = median(change.noise / value for change, value in changes if value)
        print(
            f"{scope:10}{measure:16}{real:3} of {len(changes):4} real; the largest is {largest:4.0%} of its "
            f"noise; the median noise is {noise:4.0%} of the figure"
        )


if __name__ == "__main__":
    main()
