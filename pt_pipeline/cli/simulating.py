"""`pt-pipeline simulate`, and the first half of `demo`."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pt_pipeline.cli.terminal import progress_bars
from pt_pipeline.errors import UsageError
from pt_pipeline.simulation import Scenario, simulate


def simulate_city(root: Path, **options: Any) -> None:
    try:
        scenario = Scenario(**options)
    except ValidationError as error:
        raise UsageError(
            "\n".join(f"--{fault['loc'][0]}: {fault['msg']}." for fault in error.errors())
        ) from None
    with progress_bars() as bars:
        bar = bars.add_task("Simulating days", total=scenario.days)
        simulate(root, scenario, on_day=lambda day: bars.advance(bar))
