"""How a step is declared: the tables that it writes, what it reads, and the settings that it asks for."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from pt_pipeline.settings import Settings
from pt_pipeline.tables.schema import Period, Table

if TYPE_CHECKING:
    from pt_pipeline.store import files

Rows: TypeAlias = "files.Rows"
_SETTINGS = {
    **{
        f"{block}_{key}": f"{block}.{key}"
        for block, field in Settings.model_fields.items()
        for key in getattr(field.annotation, "model_fields", ())
    },
    **{name: name for name in (*Settings.model_fields, "last_day")},
}
"""Where in the settings each parameter that a step may have is found."""


@dataclass(frozen=True)
class Reading:
    """A table as a step sees it: a view of some of its partitions."""

    table: Table
    which: Literal["own", "surveyed", "previous"] = "own"

    @property
    def view(self) -> str:
        return f"previous_{self.table.name}" if self.which == "previous" else self.table.name


def surveyed_months(table: Table) -> Reading:
    """A monthly table, in the months of the survey's dates only."""
    return Reading(table, "surveyed")


def previous_month(table: Table) -> Reading:
    """The month before, as the view `previous_<table>`."""
    return Reading(table, "previous")


@dataclass(frozen=True, eq=False)
class Step:
    function: Callable[..., Any]
    writes: tuple[Table, ...]
    reads: tuple[Reading, ...]
    landed: tuple[str, ...]
    file: str | None
    lineage: tuple[Table, ...]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def period(self) -> Period:
        return self.writes[0].period

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    def settings(self, settings: Settings) -> dict[str, Any]:
        """Those that it asks for."""
        return {name: attrgetter(_SETTINGS[name])(settings) for name in self.parameters if name in _SETTINGS}

    def run(self, **offered: Any) -> dict[Table, Any]:
        """Call the function with those of `offered` that it asks for. Gives each table's rows."""
        results = self.function(**{name: offered[name] for name in self.parameters})
        return dict(zip(self.writes, results if isinstance(results, tuple) else [results], strict=True))


def step(
    *writes: Table,
    reads: Sequence[Table | Reading] = (),
    landed: Sequence[str] = (),
    file: str | None = None,
    lineage: Sequence[Table] = (),
) -> Callable[[Callable[..., Any]], Step]:
    """Declare the function that builds one partition of `writes`.

    It returns a relation, a DataFrame or a closed `Draft` for each table, as a tuple if there are several.
    The partition's column is filled in, and the others are picked by name and cast. Its parameters are passed
    by name:

    - `db`: a connection with a view of each table in `reads`: the same day or month, every day of the month,
      or for an unpartitioned step every partition. A partition that does not exist has no rows.
    - `day` or `month`: the partition.
    - any key or block of pipeline.toml, such as `timezone` or `chains`, or one key of a block, such as
      `ingest_repeat_tap_s` for `ingest.repeat_tap_s`.
    - `last_day`: today, or `end_date` if that is earlier.
    - `deliveries`: the parsed files of the landing folders named in `landed`.
    - `out`: where to write `file`, a path in the project such as `reports/{month:%Y-%m}.html`.

    A step sees only what it declares, and is rebuilt when any of that changes. `lineage` lists those
    of `writes` that each follow from the one before, for the asset graph.
    """
    readings = tuple(read if isinstance(read, Reading) else Reading(read) for read in reads)
    return lambda function: Step(function, writes, readings, tuple(landed), file, tuple(lineage))
