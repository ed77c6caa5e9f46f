"""Filling in a page's template."""

from importlib.metadata import version
from pathlib import Path

from pt_pipeline.report.style import TEMPLATES, printable
from pt_pipeline.report.theme import to_svg
from pt_pipeline.settings.operations import PrivacySettings


def write_page(template: str, out: Path, privacy: PrivacySettings, **parts: object) -> None:
    page = TEMPLATES.get_template(template).render(
        min_group_riders=privacy.min_group_riders, version=version("pt-pipeline"), to_svg=to_svg, **parts
    )
    out.write_text(printable(page), encoding="utf-8")
