"""The SQL that turns a file's cells into judged, typed records.

The cells are in the view `cells`, as `c0`, `c1` and so on. Each step of the query adds columns to the last.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pt_pipeline.database import identifier, literal
from pt_pipeline.ingest.layouts import SYNONYMS, type_of
from pt_pipeline.ingest.mapping import Mapping, plain
from pt_pipeline.ingest.outcomes import FILTERED
from pt_pipeline.settings.sources import CODES, SKIP, TimedSource

_SQL_TYPES = {"time": "timestamp", "date": "date", "lat": "double", "lon": "double", "amount": "double"}
_RANGES = {
    "time": "timestamp '1980-01-01' and timestamp '2100-01-01'",
    "date": "date '1980-01-01' and date '2100-01-01'",
    "lat": "-90 and 90",
    "lon": "-180 and 180",
    "amount": "0 and 1e18",
}


class Verdict(NamedTuple):
    outcome: str
    condition: str
    cell: str = "null"
    """What to show of a row that meets it."""


def texts_query(mapping: Mapping) -> str:
    """Each field's text, as `<field>_cell`. SQL of the user's that fails on a row gives null in `<field>_sql`."""
    block = mapping.block
    named = [f"c{position} as {identifier(name)}" for name, position in mapping.sql_columns.items()]
    computed = [
        f"try(coalesce(({spec.sql}\n)::varchar, '')) as {field}_sql"
        for field, spec in block.columns.items()
        if spec.sql
    ]
    texts = [
        f"nullif(trim({field}_sql), '') as {field}_cell"
        if mapping.spec(field).sql
        else f"{f'c{mapping.positions[field]}' if field in mapping.positions else 'null::varchar'} as {field}_cell"
        for field in _present(mapping)
    ]
    answers = ", ".join(f"{literal(name)}: c{position}" for name, position in mapping.answers.items())
    # The user's SQL sees the file's own names, whatever they are; ours wait in a struct.
    return f"""
        with named as (select {", ".join(["cells as __cells", *named])} from cells),
        computed as (
            select {", ".join(["__cells.*", *computed])},
                try(coalesce(({block.where or "true"}\n)::boolean, false)) as is_wanted
            from named
        )
        select *, {", ".join(texts)}, map {{{answers}}}::map(varchar, varchar) as answers from computed
    """


def records_query(mapping: Mapping) -> str:
    """Each row's number, `outcome` (null if it is taken), `detail` and record."""
    layout = mapping.layout
    values = [f"{_value(mapping, field)} as {field}_value" for field in _present(mapping)]
    times = [field for field in layout.fields if type_of(field) == "time"]
    instants = [f"{_instant(mapping, field)} as {field}_utc" for field in times]
    typed = [f"{_typed(mapping, field)} as {identifier(field)}" for field in layout.fields]
    verdicts = dict(enumerate(_verdicts(mapping), 1))
    first_that_holds = " ".join(f"when {it.condition} then {place}" for place, it in verdicts.items())
    # A rejected row keeps no value, as its cells may have shifted.
    record = [
        f"case when verdict is null then {value} end as {identifier(name)}"
        for name, value in (layout.record or {field: identifier(field) for field in layout.fields}).items()
    ]
    return f"""
        with texts as ({texts_query(mapping)}),
        read as (select *, {", ".join(values)} from texts),
        placed as (select {", ".join(["*", *instants])} from read),
        typed as (select *, {", ".join(typed)} from placed),
        judged as (select *, case {first_that_holds} end as verdict from typed),
        explained as (
            select *, case when verdict is not null then [{", ".join(it.cell for it in verdicts.values())}][verdict] end as culprit
            from judged
        )
        select
            row,
            case when verdict is not null then {[it.outcome for it in verdicts.values()]}[verdict] end as outcome,
            case when verdict is not null then shown(culprit) end as detail,
            {", ".join(record)}
        from explained
    """


def _present(mapping: Mapping) -> list[str]:
    return [field for field in mapping.layout.fields if mapping.has(field)]


def _value(mapping: Mapping, field: str) -> str:
    """A field's value, before its time zone and range are looked at."""
    spec, type_, cell = mapping.spec(field), type_of(field), f"{field}_cell"
    if spec.values:
        cell = _decoded(f"coalesce(read_id({cell}), '')", spec.values)
    elif type_ == "code":
        cell = _known_code(field, cell, is_free_text=_is_tides_category(mapping, field))
    if spec.default is not None:
        cell = f"coalesce({cell}, {literal(spec.default)})"
    if type_ in ("time", "date"):
        time = f"read_time({cell}, {type_ == 'time'})"
        if isinstance(mapping.block, TimedSource) and (spelling := mapping.block.time_format):
            # The offset is applied later, as for any other spelling.
            written = f"regexp_replace({cell}, ' ?(Z|[+-][0-9:]{{2,5}})$', '')" if "%z" in spelling else cell
            time = f"coalesce(try_strptime({written}, {literal(spelling.replace('%z', '').strip())})::timestamp, {time})"
        return time
    return {"id": f"read_id({cell})", "text": cell, "code": cell}.get(type_, f"read_number({cell})")


def _decoded(code: str, meanings: dict[str, str]) -> str:
    def lookup(key: str, table: dict[str, str]) -> str:
        cases = " ".join(f"when {literal(code)} then {literal(meaning)}" for code, meaning in table.items())
        return f"case {key} {cases} end"

    folded = {code.strip().lower(): meaning for code, meaning in meanings.items()}
    return f"coalesce({lookup(code, meanings)}, {lookup(f'lower({code})', folded)})"


def _known_code(field: str, cell: str, is_free_text: bool) -> str:
    meanings = {code: code for code in (*CODES[field], SKIP)}
    meanings |= {word: code for code, words in SYNONYMS[field].items() for word in words}
    table = ", ".join(f"{literal(word)}: {literal(code)}" for word, code in meanings.items())
    return f"""case
        when {cell} is null or {cell} in ({", ".join(map(literal, CODES[field]))}) then {cell}
        else coalesce(map {{{table}}}[translate(lower({cell}), '_-', '  ')], {"'other'" if is_free_text else "null"})
    end"""


def _is_tides_category(mapping: Mapping, field: str) -> bool:
    """TIDES leaves rider categories to each agency, so no category is a fault."""
    return (
        field in mapping.positions
        and plain(mapping.table.columns[mapping.positions[field]]) == "ridercategory"
    )


def _instant(mapping: Mapping, field: str) -> str:
    """A time in UTC, if the file or its block says how to get there."""
    if not mapping.has(field):
        return "null::timestamp"
    instant = f"{field}_value - to_minutes(utc_offset_minutes({field}_cell)::bigint)"
    if isinstance(mapping.block, TimedSource) and (zone := mapping.block.timezone):
        return f"coalesce({instant}, make_timestamp(epoch_us(timezone({literal(zone)}, {field}_value))))"
    return instant


def _typed(mapping: Mapping, field: str) -> str:
    type_, value = type_of(field), f"{field}_value"
    if not mapping.has(field):
        return f"null::{_SQL_TYPES.get(type_, 'varchar')}"
    if type_ not in _RANGES:
        return value
    typed = (
        f"coalesce(local_time({field}_utc), {value})" if type_ == "time" else f"{value}::{_SQL_TYPES[type_]}"
    )
    return f"case when {value} between {_RANGES[type_]} then {typed} end"


def _verdicts(mapping: Mapping) -> Iterator[Verdict]:
    """The ways to be set aside. The first that holds is the row's."""
    fields = _present(mapping)
    coded = [field for field in fields if type_of(field) == "code" or mapping.spec(field).values]
    yield Verdict("malformed_row", "fault is not null", "fault")
    if mapping.block.where:
        yield Verdict("bad_where", "is_wanted is null")
        yield Verdict(FILTERED, "not is_wanted")
    for field in coded:
        yield Verdict(FILTERED, f"{field}_value = '{SKIP}'", f"{field}_cell")
    for field in fields:
        if mapping.spec(field).sql:
            yield Verdict(f"bad_{field}_sql", f"{field}_sql is null")
        is_unread = f"{identifier(field)} is null and {field}_cell is not null"
        if type_of(field) in ("time", "date"):
            is_unread = f"case when {is_unread} then not is_no_time({field}_cell) end"
        outcome = f"unknown_{field}" if field in coded else f"bad_{field}"
        yield Verdict(outcome, is_unread, "null" if field == "card_id" else f"{field}_cell")
    if "event" in fields:
        yield Verdict("missing_event", "event is null")
    for outcome, condition in mapping.layout.faults.items():
        yield Verdict(outcome, condition)
