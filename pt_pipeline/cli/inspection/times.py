"""Finding a time in one column, or in a date's column and a clock's."""

from pt_pipeline.cli.inspection import clues
from pt_pipeline.cli.inspection.guess import OPEN, Guess, asked, one_of
from pt_pipeline.cli.inspection.sample import Column

_DATE = (
    r"(\d{1,4}[-/. 年년]+(\d\d?|[a-z]{3,9})[-/. ,月월]+\d{1,4}[.日일]?|[a-z]{3,9}[ .]+\d\d?[ ,]+\d{4}"
    r"|(19|20)\d\d[01]\d[0-3]\d)"
)
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
_MIDNIGHT = r"[ T]0?0:00(:00(\.0+)?)?"
_TIME = (
    rf"{_DATE}[ T,_]+\d\d?[:.]?\d\d.*|.* {_CLOCK} .*\d{{4}}"
    r"|(19|20)\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d(\d\d)?(\.0)?"
)
_COUNT = r"1\d{9}(\d{3}){0,2}(\.\d+)?|[345]\d{4}[.,]\d+"
"""Seconds since 1970 or a spreadsheet's days, which only a column's name tells from other numbers."""


def is_date(column: Column) -> bool:
    return column.looks_like(rf"{_DATE}({_MIDNIGHT})?") and (
        not column.looks_like(r"\d+") or column.is_called(clues.TIME)
    )


def is_time(column: Column) -> bool:
    if column.looks_like(r"[\d.,]+") and not column.is_called(clues.TIME):
        return column.looks_like(r"20[0-3]\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d")
    return column.looks_like(f"{_TIME}|{_COUNT}") and not is_date(column)


def is_clock(column: Column) -> bool:
    return _clock_sql(column, []) is not None


def guess_date(columns: list[Column]) -> Guess | None:
    return one_of(_of_the_event([column for column in columns if is_date(column) or is_time(column)]))


def guess_time(columns: list[Column], days: list[Column]) -> Guess | None:
    """A time among `columns`. One that is only a clock takes its date from `days`."""
    times = [column for column in columns if is_time(column)]
    days = _of_the_event([column for column in days if is_date(column)])
    clocks = [column for column in columns if days and is_clock(column)]
    match _of_the_event(times + clocks):
        case [clock] if clock in clocks:
            if len(days) > 1:
                return asked(f"{clock.name} goes with which of {', '.join(day.name for day in days)}?")
            return _joined(days[0], clock, columns)
        case found:
            return one_of(found)


def _joined(day: Column, clock: Column, columns: list[Column]) -> Guess:
    date = day.sql if day.looks_like(_DATE) else f"regexp_replace({day.sql}, '[ T]0?0:00.*', '')"
    sql = _clock_sql(clock, columns)
    if sql == OPEN:
        return Guess({"sql": OPEN}, note=f"join {day.name} and {clock.name}: is it HHMM, HHMMSS or seconds?")
    return Guess({"sql": f"{date} || ' ' || {sql}"}, [clock])


def _clock_sql(column: Column, others: list[Column]) -> str | None:
    if column.looks_like(_CLOCK):
        return column.sql
    if column.is_called(clues.HOUR) and column.looks_like(r"[01]?\d|2\d"):
        minutes = [one for one in others if one.is_called(clues.MINUTE) and one.looks_like(r"[0-5]?\d")]
        return f"{column.sql} || " + (f"':' || lpad({minutes[0].sql}, 2, '0')" if minutes else "':00'")
    if column.is_called(clues.DURATION) or not (
        column.is_called(clues.CLOCK) and column.looks_like(r"\d{1,6}")
    ):
        return None
    # Numbers lose the zeros that begin the small hours. Only a sixth digit rules out a count of seconds.
    longest = max(map(len, column.values))
    is_hhmmss = longest == 6 and all(one.zfill(6)[2] < "6" > one.zfill(6)[4] for one in column.values[:500])
    return f"lpad({column.sql}, 6, '0')" if is_hhmmss else OPEN


def _of_the_event(columns: list[Column]) -> list[Column]:
    """Without the times of uploads, settlement and the like, unless there are no others."""
    return [column for column in columns if not column.is_called(clues.BOOKKEEPING)] or columns
