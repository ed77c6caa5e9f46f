import re
from pathlib import Path

import pytest

from pt_pipeline.orchestration.assets import raw

PAGE = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^### ([^\n]+)\n(.*?)(?=^##)", PAGE, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_gives_the_rows_that_the_page_shows(agency, title):
    recipe = RECIPES[title]
    agency.configure("".join(re.findall(r"```toml\n(.*?)```", recipe, re.DOTALL)))
    for name, text in re.findall(r"`landing/(\S+)`\n```csv\n(.*?)```", recipe, re.DOTALL):
        agency.land(name, text)
    results = re.findall(r"`(\w+)` then has.*\n\n((?:\|.*\n)+)", recipe)
    assert results
    for table, shown in results:
        columns, _, *rows = (
            tuple(cell.strip() for cell in line.split("|")[1:-1]) for line in shown.splitlines()
        )
        found = agency.build(getattr(raw, table)).rows(
            f"select coalesce(columns(*)::varchar, '') from (select {', '.join(columns)} from {table})"
        )
        assert sorted(found) == sorted(rows)
