"""Rows that were read with other settings from a file that has gone, and that a fresh export brings again.

Their times or rider ids differ, so the two readings would both count. The fresh file is therefore also parsed
the old way, which shows what today's settings make of each such row. Mended, it keeps its place in the order.
"""

import json
import tempfile
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from pt_pipeline.database import identifier
from pt_pipeline.errors import DataError
from pt_pipeline.ingest.archive.delivery import Delivery
from pt_pipeline.ingest.archive.editing import Archive
from pt_pipeline.ingest.formats.files import blaming_the_file
from pt_pipeline.ingest.parse.blocks import blocks_for, settings_hash, settings_used
from pt_pipeline.ingest.parse.contents import Contents
from pt_pipeline.ingest.parse.mapping import candidates
from pt_pipeline.ingest.parse.parser import Job, Parser
from pt_pipeline.settings import Settings

_KEYS = {
    # A time on the minute may be rounded, and so belong to several rides.
    "afc": "(rider_id, time, board_time is null, if(second(time) = 0, board_stop, null))",
    "gps": "(vehicle_id, time)",
    "survey": "(rider_id, survey_date)",
    "counts": "(service_date, route_id, stop_id)",
}
"""What makes two rows the same record."""


class Misread:
    def __init__(self, archive: Archive, settings: Settings, key: str) -> None:
        self._archive, self._settings, self._key = archive, settings, key
        self._numbers: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for one in archive.readable():
            is_outdated = not one.was_read_with(settings)
            if is_outdated and one.settings_used and one.contents.taken and not one.is_landed:
                self._numbers[one.source, one.settings_used].append(one.number)

    def mend(self, job: Job, contents: Contents) -> None:
        """Mend the misread rows that a file, which has just been parsed, brings again."""
        for (source, used), numbers in self._numbers.items():
            if source != job.source:
                continue
            old = Settings.model_validate({"start_date": self._settings.start_date, **json.loads(used)})
            old = old.model_copy(update={"ingest": self._settings.ingest})
            may_move_far = _date_spellings(old, job) != _date_spellings(self._settings, job)
            misread = [
                one for number in numbers if (one := self._archive.deliveries[number]).settings_used == used
            ]
            if near := [one for one in misread if may_move_far or _share_days(one.contents, contents)]:
                with suppress(DataError), blaming_the_file():  # then the file is not laid out as those were
                    self._mend(near, job, self._parse_the_old_way(job, old))

    def _parse_the_old_way(self, job: Job, old: Settings) -> Job:
        job = job._replace(folder=Path(tempfile.mkdtemp(dir=self._archive.scratch)))
        with self._archive.db.cursor() as db:
            parser = Parser(db, old, self._key)
            parser.write(job, candidates(*parser.open(job))[0])
        return job

    def _mend(self, misread: list[Delivery], job: Job, the_old_way: Job) -> None:
        """A value changes only if the fresh file, read the old way, has it too. Any other was corrected."""
        db, key = self._archive.db, _KEYS[job.source]
        db.execute(f"""
            create or replace temp table both_ways as
            select distinct on (record_key) record_key, old, new
            from (
                select {key} as record_key, row, found as old
                from ({the_old_way.rows}) as found where outcome is null
            )
            join (select row, found as new from ({job.rows}) as found) using (row)
            order by record_key, row
        """)
        for delivery in misread:
            rows = self._archive.rows(delivery)
            if not (
                found := len(
                    db.sql(f"{rows} where outcome is null and {key} in (select record_key from both_ways)")
                )
            ):
                continue
            columns = (set(db.sql(rows).columns) & set(db.sql(job.rows).columns)) - {"delivery", "row"}
            values = ", ".join(
                f"if(record_key is not null and {name} is not distinct from old.{name}, new.{name}, {name})"
                f" as {name}"
                for name in map(identifier, sorted(columns))
            )
            source, name = delivery.source, delivery.name
            present = {
                "settings_hash": settings_hash(self._settings, source, name),
                "settings_used": settings_used(self._settings, source, name),
            }
            mended = delivery.but(redaction="due", **(present if found == delivery.contents.taken else {}))
            joined = f"archived left join both_ways on outcome is null and record_key = {key}"
            self._archive.rewrite(mended, f"select archived.* replace ({values}) from {joined}")


def _date_spellings(settings: Settings, job: Job) -> set[str]:
    blocks = blocks_for(settings, job.source, job.name)
    times = {"time_format": True, "columns": {"time", "board_time", "alight_time"}}
    return {block.model_dump_json(include=times) for block in blocks}  # type: ignore[arg-type]


def _share_days(one: Contents, other: Contents) -> bool:
    """Whether they could hold the same rows, given that a time zone moves a row by less than a day."""
    near = {day + timedelta(days=shift) for day in one.days for shift in (-1, 0, 1)}
    return not one.days or not near.isdisjoint(other.days)
