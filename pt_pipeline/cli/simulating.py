"""`pt-pipeline simulate`, and the first half of `demo`."""

from pathlib import Path
from typing import Any

from pt_pipeline.cli.terminal import progress_bars
from pt_pipeline.errors import UsageError
from pt_pipeline.folders import SETTINGS_FILE, TEMPLATE
from pt_pipeline.settings import load_settings


def was_simulated(root: Path) -> bool:
    return (root / SETTINGS_FILE).exists() and load_settings(root).simulated


def simulate_city(root: Path, **options: Any) -> None:
    from pt_pipeline.simulation import Scenario, simulate

    has_files = any(path.is_file() for path in root.glob("landing/*/[!.]*"))
    if has_files or (root / "store" / "v1").exists():
        raise UsageError(f"{root} already has data, which made-up riders must not join. Choose a new folder.")
    settings = root / SETTINGS_FILE
    if settings.exists() and settings.read_bytes() == TEMPLATE.read_bytes():
        settings.unlink()
    scenario = Scenario(**options)
    with progress_bars() as bars:
        bar = bars.add_task("Simulating days", total=scenario.days)
        simulate(root, scenario, on_day=lambda day: bars.advance(bar))
