"""The SQL that turns a file's cells into judged, typed records.

The cells are in the view `cells`, as `c0`, `c1` and so on. Each step of the query adds columns to the last.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pt_pipeline.database import identifier, literal
from pt_pipeline.ingest.parse.layouts import SQL_TYPES, SYNONYMS, type_of
from pt_pipeline.ingest.parse.mapping import Mapping, plain
from pt_pipeline.ingest.parse.outcomes import FILTERED
from pt_pipeline.settings.sources import CODES, SKIP, TimedSource

_ZONE = re.compile(" ?(%z|%Z|Z$)")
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
    culprit: str = "null"
    """What to show of a row that meets it."""


def texts_query(mapping: Mapping) -> str:
    """Each field's text, as `<field>_cell`. Where the user's SQL fails on a row, `<field>_sql` is null."""
    block = mapping.block
    named = [f"c{position} as {identifier(name)}" for name, position in mapping.sql_columns.items()]
    # The newlines end any comment of the user's.
    computed = [f"try(coalesce(({block.where or 'true'}\n)::boolean, false)) as is_wanted"] + [
        f"try(coalesce(({spec.sql}\n)::varchar, '')) as {field}_sql"
        for field, spec in block.columns.items()
        if spec.sql
    ]
    texts = [f"{_text(mapping, field)} as {field}_cell" for field in _present(mapping)]
    answers = ", ".join(f"{literal(name)}: c{position}" for name, position in mapping.answers.items())
    # The user's SQL sees the file's own names, whatever they are, while ours wait in a struct.
    return f"""
        with named as (select {", ".join(["cells as __cells", *named])} from cells),
        computed as (select __cells.*, {", ".join(computed)} from named)
        select *, {", ".join(texts)}, map {{{answers}}}::map(varchar, varchar) as answers from computed
    """


def records_query(mapping: Mapping) -> str:
    """Each row's delivery and number, `outcome` (null if it is taken), `detail` and record."""
    layout = mapping.layout
    values = [f"{_value(mapping, field)} as {field}_value" for field in _present(mapping)]
    times = [field for field in layout.fields if type_of(field) in ("time", "date")]
    instants = [f"{_instant(mapping, field)} as {field}_utc" for field in times]
    typed = [f"{_typed(mapping, field)} as {identifier(field)}" for field in layout.fields]
    outcomes, conditions, culprits = zip(*_verdicts(mapping), strict=True)
    card = "card_id_cell" if "card_id" in _present(mapping) else "null::varchar"
    first_to_hold = " ".join(
        f"when {condition} then {place}" for place, condition in enumerate(conditions, 1)
    )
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
        judged as (select *, case {first_to_hold} end as verdict from typed),
        blamed as (
            select *, case when verdict > 0 then [{", ".join(culprits)}][verdict] end as culprit from judged
        )
        select
            delivery,
            row,
            case when verdict > 0 then {list(outcomes)}[verdict] end as outcome,
            case when verdict > 0 then shown(culprit, {card}) end as detail,
            {", ".join(record)}
        from blamed
    """


def _text(mapping: Mapping, field: str) -> str:
    if mapping.spec(field).sql:
        return f"nullif(trim({field}_sql), '')"
    return f"c{mapping.positions[field]}" if field in mapping.positions else "null::varchar"


def _present(mapping: Mapping) -> list[str]:
    return [field for field in mapping.layout.fields if mapping.has(field)]


def _value(mapping: Mapping, field: str) -> str:
    """A field's value, before its time zone and range are looked at."""
    spec, type_, cell = mapping.spec(field), type_of(field), f"{field}_cell"
    if field in mapping.layout.verbatim:
        return cell
    if spec.values:
        cell = _decoded(f"coalesce(read_id({cell}), '')", spec.values)
    elif type_ == "code":
        cell = _known_code(field, cell, is_free_text=_is_tides_category(mapping, field))
    if spec.default is not None:
        cell = f"coalesce({cell}, {literal(spec.default)})"
    if type_ == "id" and not (spec.sql or spec.values or spec.default):
        return f"if(has_odd_ids, read_id({cell}), {cell})"
    if type_ in ("time", "date"):
        return f"coalesce({_formatted(mapping, cell)}, read_time({cell}, {type_ == 'time'}))"
    if type_ == "amount" and mapping.table.separator == ",":  # such a file has no decimal commas: 1,250
        return f"read_number(regexp_replace({cell}, '^([1-9][0-9]{{0,2}}),([0-9]{{3}})$', '\\1\\2'))"
    return {"id": f"read_id({cell})", "text": f"replace({cell}, chr(160), ' ')", "code": cell}.get(
        type_, f"read_number({cell})"
    )


def _formatted(mapping: Mapping, cell: str) -> str:
    """A time read with the block's `time_format`. An offset is applied later, as for any other spelling."""
    if not (time_format := mapping.time_format):
        return "null"
    if _ZONE.search(time_format):
        cell = f"regexp_replace(without_zone_name({cell}), ' ?(Z|UTC|GMT|[+-][0-9:]{{2,5}})$', '')"
    return f"try_strptime({cell}, {literal(_ZONE.sub('', time_format))})::timestamp"


def _decoded(code: str, meanings: dict[str, str]) -> str:
    def lookup(key: str, table: dict[str, str]) -> str:
        # An enum is found by its hash, so a fleet's thousands of codes cost no more than two.
        codes, meanings = (", ".join(map(literal, texts)) for texts in (table, table.values()))
        return f"[{meanings}][enum_code(try_cast({key} as enum({codes})))::bigint + 1]"

    folded = {code.strip().lower(): meaning for code, meaning in meanings.items()}
    return f"coalesce({lookup(code, meanings)}, {lookup(f'lower({code})', folded)})"


def _known_code(field: str, cell: str, is_free_text: bool) -> str:
    meanings = {code: code for code in (*CODES[field], SKIP)}
    meanings |= {word: code for code, words in SYNONYMS[field].items() for word in words}
    table = ", ".join(f"{literal(word)}: {literal(code)}" for word, code in meanings.items())
    meaning = f"map {{{table}}}[translate(lower({cell}), '_-', '  ')]"
    return f"""case
        when {cell} is null or {cell} in {CODES[field]} then {cell}
        else coalesce({meaning}, {"'other'" if is_free_text else "null"})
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
    instant = f"utc_time({field}_value, {field}_cell)"
    if mapping.time_format and not _ZONE.search(mapping.time_format):  # or 1905060800 would count from 1970
        instant = f"case when {_formatted(mapping, f'{field}_cell')} is null then {instant} end"
    if isinstance(mapping.block, TimedSource) and (zone := mapping.block.timezone):
        return f"coalesce({instant}, make_timestamp(epoch_us(timezone({literal(zone)}, {field}_value))))"
    return instant


def _typed(mapping: Mapping, field: str) -> str:
    type_, value = type_of(field), f"{field}_value"
    if not mapping.has(field):
        return f"null::{SQL_TYPES.get(type_, 'varchar')}"
    if type_ not in _RANGES:
        return value
    local = f"coalesce(local_time({field}_utc), {value})"
    # A column of midnights holds dates, whatever zone it names. Any other holds moments.
    is_dates = f"bool_and({value} = {value}::date) over (partition by delivery)"
    typed = {"time": local, "date": f"if({is_dates}, {value}, {local})::date"}.get(type_, value)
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
            if "card_id" in fields:  # a card number can pass for seconds since 1970
                is_unread += f" or {field}_cell = card_id_cell"
        outcome = f"unknown_{field}" if field in coded else f"bad_{field}"
        yield Verdict(outcome, is_unread, "null" if field == "card_id" else f"{field}_cell")
    for outcome, condition in mapping.layout.faults.items():
        yield Verdict(outcome, condition)
