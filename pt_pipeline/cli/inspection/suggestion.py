"""Guessing a block of pipeline.toml from a file's column names and first rows. No run relies on a guess."""

import json
import re
from functools import cached_property
from pathlib import PurePosixPath

import pyarrow as pa

from pt_pipeline.database import identifier
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.parse.layouts import SYNONYMS, type_of
from pt_pipeline.ingest.parse.mapping import Mapping, plain
from pt_pipeline.ingest.parse.records import shown_names
from pt_pipeline.settings.sources import CODES

SAMPLE_ROWS = 2000
MAX_CODES = 12

_ON, _OFF = "board|entry|origin|start|from|^on|^in|tapon|tapin", "alight|exit|dest|end|^to|off|out"
_TIME, _STOP = "time|date|fecha|时间|日期|일시", "stop|station|estacion|parad|站|정류"
_LAT, _LON = "lat|纬度|위도", "lon|lng|经度|경도"
# For each field, patterns that a column's name must all have. Earlier fields choose first.
_CLUES = {
    "card_type": ["(card|user|rider|passenger|fare)(type|class|category)|concession"],
    "card_id": ["card|token|media|serial|tarjeta|卡号|카드번호"],
    "is_commuter": ["commut|通勤"],
    "weight": ["weight"],
    "survey_date": [_TIME],
    **{
        f"{end}_{what}": [side, clue]
        for end, side in [("board", _ON), ("alight", _OFF)]
        for what, clue in [("time", _TIME), ("lat", _LAT), ("lon", _LON), ("stop", _STOP)]
    },
    "time": [_TIME],
    "lat": [_LAT],
    "lon": [_LON],
    "mode": ["mode|transport|行业"],
    "event": ["event|action|(tap|deal|trans[a-z]*)type|inout"],
    "sequence": ["seq|order"],
    "direction": ["dir"],
    "route_id": ["route|line|线路|노선"],
    "vehicle_id": ["veh|bus|car(?!d)|plate|车|차량"],
    "stop_id": [f"{_STOP}|^id$|code", "^(?!.*name)"],
    "name": ["name|名|명"],
}


class Suggestion:
    def __init__(self, mapping: Mapping) -> None:
        self.mapping = mapping

    @cached_property
    def guesses(self) -> dict[str, int]:
        """A column for each field that has none, where a name hints at one."""
        mapping, guesses = self.mapping, {}
        free = {position: plain(mapping.table.columns[position]) for position in mapping.unused}
        for field, clues in _CLUES.items():
            if field in mapping.layout.fields and not mapping.has(field):
                hinted = [at for at, name in free.items() if all(re.search(clue, name) for clue in clues)]
                if hinted:
                    guesses[field] = hinted[0]
                    del free[hinted[0]]
        return guesses

    @property
    def shortfall(self) -> tuple[bool, int, int]:
        """Least for the likeliest of the ways to read a file."""
        missing = self.mapping.missing
        found = len(self.mapping.positions) + len(self.guesses)
        return bool(missing), len(set(missing) - set(self.guesses)), -found

    def as_toml(self, name: str, needs_time_format: bool) -> str:
        mapping, block = self.mapping, self.mapping.block
        settings = {
            "files": re.sub(r"(?:[\d_-]*\d{2}|[\[\]*?])+", "*", PurePosixPath(name).name),
            **({"layout": mapping.layout.name} if "layout" in type(block).model_fields else {}),
            **block.model_dump(exclude={"columns"}, exclude_defaults=True),
        }
        lines = [block.heading, *(f"{key} = {_toml(value)}" for key, value in settings.items())]
        if needs_time_format and "time_format" not in settings:
            lines.append('# time_format = "%d/%m/%Y %H:%M:%S"   # %d is the day and %m the month')
        if shown_names(mapping.table.columns) != [column[:40] for column in mapping.table.columns[:50]]:
            names = [f"column_{position + 1}" for position in range(len(mapping.table.columns))]
            return "\n".join([*lines, f"header = {_toml(names)}   # the file has none: name its columns"])
        columns = filter(None, map(self._column_line, mapping.settable))
        return "\n".join([*lines, "", f"[{block.heading.strip('[]')}.columns]", *columns])

    def _column_line(self, field: str) -> str | None:
        mapping = self.mapping
        if field in mapping.block.columns and mapping.has(field):
            return f"{field} = {_toml(mapping.spec(field).model_dump(exclude_defaults=True))}"
        position = mapping.positions.get(field, self.guesses.get(field))
        if position is None:
            return f'# {field} = ""' + ("   # needed" if field in mapping.missing else "")
        column = mapping.table.columns[position]
        if type_of(field) == "time" and (clock := self._clock_beside(position)):
            joined = f"{identifier(column)} || ' ' || {identifier(clock)}"
            return f"{field} = {_toml({'sql': joined})}"
        if field in CODES and (codes := self._unknown_codes(field, position)):
            spec = {"column": column, "values": dict.fromkeys(codes, "?")}
            return f"# {field} = {_toml(spec)}   # for each ?, one of {', '.join(CODES[field])}, skip"
        return f"{field} = {_toml(column)}" if field in self.guesses else None

    def _clock_beside(self, position: int) -> str | None:
        """The column that has the time of day, if this one has only the date."""
        if any(":" in cell or len(cell) > len("2019-05-06") for cell in self._cells(position)):
            return None
        for other in self.mapping.unused:
            if (cells := self._cells(other)) and all(
                re.fullmatch(r"\d\d?:\d\d(:\d\d)?", cell) for cell in cells
            ):
                return self.mapping.table.columns[other]
        return None

    def _unknown_codes(self, field: str, position: int) -> list[str]:
        codes = self._cells(position)
        known = {*CODES[field], *(word for words in SYNONYMS[field].values() for word in words)}
        if {code.lower() for code in codes} <= known:
            return []
        # A shifted row can put a card number here.
        return sorted(code for code in codes if not re.search(r"\d{3}\D*\d\d|[A-Z0-9]{8}", code))[:MAX_CODES]

    def _cells(self, position: int) -> set[str]:
        return {cell.strip() for cell in self._sample[position].to_pylist() if cell and cell.strip()}

    @cached_property
    def _sample(self) -> pa.Table:
        for block in self.mapping.table.chunks():
            return block.slice(0, SAMPLE_ROWS)
        raise DataError("it has no rows.")


def _toml(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    pairs = (
        f"{key if re.fullmatch('[a-z_]+', key) else _toml(key)} = {_toml(it)}" for key, it in value.items()
    )
    return f"{{ {', '.join(pairs)} }}"
