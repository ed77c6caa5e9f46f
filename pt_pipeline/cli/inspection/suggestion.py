"""The likeliest way to read a file, and its block for pipeline.toml. No run relies on a guess."""

import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from pt_pipeline.cli.inspection import clues
from pt_pipeline.cli.inspection.guess import OPEN, Guess
from pt_pipeline.cli.inspection.guessing import Guesser
from pt_pipeline.cli.inspection.sample import Column, sample_columns
from pt_pipeline.ingest.parse.layouts import layouts_for
from pt_pipeline.ingest.parse.mapping import Mapping
from pt_pipeline.ingest.parse.records import shown_names
from pt_pipeline.settings.sources import ColumnMapping, Source

QUESTIONS = {
    "encoding": 'such as "gbk", "cp1252" or "utf-16"; then inspect the file again',
    "sheet": "which sheet?",
    "timezone": 'such as "UTC"',
    "time_format": 'such as "%d/%m/%Y %H:%M:%S", where %d is the day and %m the month',
}
"""The settings that a message may ask for."""


def likeliest(mappings: list[Mapping], fare_stops: Callable[[], set[str]]) -> tuple[Mapping, Guesser]:
    """The mapping that a run would use for the kind of file that this seems to be, and the best guesses."""
    in_use = {type(mapping.block): mapping for mapping in reversed(mappings)}
    samples: dict[tuple[str, ...], list[Column]] = {}
    options = []
    for mapping in sorted(in_use.values(), key=mappings.index):
        table, block = mapping.table, mapping.block
        if (names := tuple(table.columns)) not in samples:
            samples[names] = sample_columns(table)
        if set(mapping.missing) & set(block.columns):  # the block is for other files
            block = type(block)(encoding=block.encoding)
        for layout in layouts_for(block):
            options.append((mapping, Guesser(Mapping(table, block, layout), samples[names], fare_stops)))
    return min(options, key=lambda option: _shortfall(option[1]))


def _shortfall(guesser: Guesser) -> tuple[int, int, int, bool]:
    mapping = guesser.mapping
    found = sum(map(guesser.has, mapping.settable)) - len(guesser.unmet)
    # A row is a ride only if something in it tells boarding from alighting.
    has_ends = any(one.is_called(f"{clues.BOARDING}|{clues.ALIGHTING}") for one in guesser.sources.values())
    return len(guesser.unmet), -found, -len(mapping.positions), (mapping.layout.name == "rides") != has_ends


def as_answered(guesser: Guesser) -> Mapping:
    """The suggested mapping, without the fields that are open questions."""
    mapping = guesser.mapping
    specs = {field: ColumnMapping(**one.spec) for field, one in guesser.guesses.items() if not one.is_open}
    block = mapping.block.model_copy(update={"columns": mapping.block.columns | specs})
    return Mapping(mapping.table, block, mapping.layout)


def as_toml(name: str, block: Source, guesser: Guesser | None, problem: str) -> str:
    """The block, with a question for each setting that `problem` names."""
    settings = {
        "files": re.sub(r"(?:[\d_-]*\d{2}|[\[\]*?])+", "*", PurePosixPath(name).name),
        **(
            {"layout": guesser.mapping.layout.name}
            if guesser and "layout" in type(block).model_fields
            else {}
        ),
        **block.model_dump(exclude={"columns"}, exclude_defaults=True),
    }
    asked = [
        key for key in QUESTIONS if re.search(rf"Set {key}\b", problem) and key in type(block).model_fields
    ]
    lines = [
        block.heading,
        *(f"{key} = {_toml(value)}" for key, value in settings.items() if key not in asked),
    ]
    lines += [f'{key} = "{OPEN}"   # {QUESTIONS[key]}' for key in asked]
    if not guesser:
        return "\n".join(lines)
    names = guesser.mapping.table.columns
    if shown_names(names) != [column[:40] for column in names[:50]]:
        header = _toml([f"column_{position + 1}" for position in range(len(names))])
        return "\n".join([*lines, f"header = {header}   # the file has none: name its columns"])
    columns = filter(None, (_column_line(guesser, field) for field in guesser.mapping.settable))
    return "\n".join([*lines, "", f"[{block.heading.strip('[]')}.columns]", *columns])


def _column_line(guesser: Guesser, field: str) -> str | None:
    mapped = guesser.mapping.spec(field)
    written = mapped.model_dump(exclude_defaults=True, exclude={"values"} if mapped.lookup else None)
    guess = guesser.guesses.get(field) or Guess(written)
    if not guess.spec:
        return None if guesser.has(field) else f'# {field} = ""'
    spec = guess.spec["column"] if list(guess.spec) == ["column"] else guess.spec
    return f"{field} = {_toml(spec)}" + (f"   # {guess.note}" if guess.note else "")


def _toml(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    pairs = (
        f"{key if re.fullmatch('[a-z_]+', key) else _toml(key)} = {_toml(it)}" for key, it in value.items()
    )
    return f"{{ {', '.join(pairs)} }}"
