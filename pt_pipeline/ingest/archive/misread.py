"""Rows that were read with other settings from a file that has gone, and that a fresh export brings again.

Their times or rider ids differ, so the two readings would both count. To know them for the same rows, the
fresh file is also parsed the old way.
"""

import json
import tempfile
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.editing import Archive
from pt_pipeline.ingest.formats.files import blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for, settings_hash
from pt_pipeline.ingest.parse.contents import Contents
from pt_pipeline.ingest.parse.layouts import ADDED_COLUMNS
from pt_pipeline.ingest.parse.mapping import candidates
from pt_pipeline.ingest.parse.parser import Job, Parser
from pt_pipeline.settings import Settings

_NOT_COMPARED = ("delivery", "row", "outcome", "detail", *ADDED_COLUMNS)
_RECORD = f"hash(*columns(lambda name: name not in {_NOT_COMPARED}))"


class Misread:
    def __init__(self, archive: Archive, settings: Settings, key: str) -> None:
        self._archive, self._settings, self._key = archive, settings, key
        self._numbers: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for one in archive.readable():
            is_outdated = one.settings_hash != settings_hash(settings, one.source, one.name)
            if is_outdated and one.settings_used and one.contents.taken and not one.is_landed:
                self._numbers[one.source, one.settings_used].append(one.number)

    def supersede(self, job: Job, contents: Contents) -> None:
        """Set aside the misread rows that a file, which has just been parsed, brings again."""
        for (source, used), numbers in self._numbers.items():
            if source != job.source:
                continue
            old = Settings.model_validate({"start_date": self._settings.start_date, **json.loads(used)})
            old = old.model_copy(update={"ingest": self._settings.ingest})
            may_move_far = _date_spellings(old, job) != _date_spellings(self._settings, job)
            misread = [self._archive.deliveries[number] for number in numbers]
            if near := [one for one in misread if may_move_far or _share_days(one.contents, contents)]:
                with suppress(DataError), blaming_the_file():  # then the file is not laid out as those were
                    self._set_aside(near, job, self._parse_the_old_way(job, old))

    def _parse_the_old_way(self, job: Job, old: Settings) -> Job:
        job = job._replace(folder=Path(tempfile.mkdtemp(dir=self._archive.scratch)))
        with self._archive.db.cursor() as db:
            parser = Parser(db, old, self._key)
            parser.write(job, candidates(*parser.open(job))[0])
        return job

    def _set_aside(self, misread: list[Delivery], job: Job, the_old_way: Job) -> None:
        # A row that reads the same both ways is a plain duplicate, and keeps its place in the order.
        self._archive.db.execute(f"""
            create or replace temp table sent_again as
            select delivery, row {self._archive.rows(*misread)}
            where outcome is null and {_RECORD} in (
                select {_RECORD} {the_old_way.rows} except select {_RECORD} {job.rows}
            )
        """)
        for (number,) in self._archive.db.sql("select distinct delivery from sent_again").fetchall():
            self._archive.rewrite(
                self._archive.deliveries[number],
                """from archived anti join sent_again using (delivery, row)
                union all by name
                select delivery, row, 'superseded' as outcome
                from archived semi join sent_again using (delivery, row)""",
            )


def _date_spellings(settings: Settings, job: Job) -> set[str]:
    blocks = blocks_for(settings, job.source, job.name)
    times = {"time_format": True, "columns": {"time", "board_time", "alight_time"}}
    return {block.model_dump_json(include=times) for block in blocks}  # type: ignore[arg-type]


def _share_days(one: Contents, other: Contents) -> bool:
    """Whether they could hold the same rows, given that a time zone moves a row by less than a day."""
    near = {day + timedelta(days=shift) for day in one.days for shift in (-1, 0, 1)}
    return not one.days or not near.isdisjoint(other.days)
