"""The files of one zip as one table, whose columns are matched by name and whose rows are numbered on."""

import re
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.table import Fit, Table

Key = tuple[str, int]
"""A column's name without its case and punctuation, and how many earlier columns have that name."""


class JoinedTable(Table):
    def __init__(self, parts: dict[str, Table], fit: Fit) -> None:
        self._parts = parts
        wanted = {
            name: {key for key, column in _keyed(part).items() if fit([column])}
            for name, part in parts.items()
        }
        best = max(wanted, key=lambda name: len(wanted[name]))
        if partial := [name for name in parts if wanted[name] and wanted[name] != wanted[best]]:
            raise DataError(f"its files {best} and {partial[0]} have different columns. Unpack it.")
        # The others, such as notes, have none of the wanted columns. Their rows are counted as unreadable.
        self._alike = {name: part for name, part in parts.items() if wanted[name] == wanted[best]}
        columns = {key: column for part in self._alike.values() for key, column in _keyed(part).items()}
        self._keys, self.columns = list(columns), list(columns.values())
        self.separator = parts[best].separator
        self.in_unknown_zone = {
            self._keys.index(list(_keyed(part))[position])
            for part in self._alike.values()
            for position in part.in_unknown_zone
        }

    def chunks(self) -> Iterator[pa.Table]:
        last_row = 0
        for name, part in self._parts.items():
            rows_before, is_alike = last_row, name in self._alike
            positions = {key: position for position, key in enumerate(_keyed(part)) if is_alike}
            for chunk in filter(len, part.chunks()):
                cells = {
                    str(at): chunk[positions[key]] if key in positions else pa.nulls(len(chunk), pa.string())
                    for at, key in enumerate(self._keys)
                }
                rows = pc.add(chunk["row"], rows_before)
                faults = chunk["fault"] if is_alike else pa.repeat(f"other columns in {name}", len(chunk))
                last_row = pc.max(rows).as_py()
                yield pa.table({**cells, "row": rows, "fault": faults})


def _keyed(table: Table) -> dict[Key, str]:
    seen, keyed = Counter[str](), {}
    for column in table.columns:
        name = re.sub(r"[\W_]+", "", column.casefold())
        keyed[name, seen[name]] = column
        seen[name] += 1
    return keyed
