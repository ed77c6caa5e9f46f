"""A project folder that files can be dropped into, and the raw steps run on it without Dagster."""

import io
import tempfile
import tomllib
import zipfile
from pathlib import Path

import openpyxl

from pt_pipeline.database import MACROS, connect
from pt_pipeline.ingest.archive.deliveries import Deliveries
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.ingest.archive.withdrawal import withdraw
from pt_pipeline.ingest.parse.contents import read_rows
from pt_pipeline.orchestration.assets import raw
from pt_pipeline.riders import define_rider_id
from pt_pipeline.settings import Settings
from pt_pipeline.store.files import conform
from pt_pipeline.store.partitions import Store
from pt_pipeline.tables.problems import FAILED_DAYS
from pt_pipeline.tables.raw import AFC_OUTCOMES, GPS_OUTCOMES, RAW_AFC, RAW_GPS, STOPS

RIDES = "card_id,mode,route_id,vehicle_id,board_time,board_stop,alight_time,alight_stop\n"
TAPS = "card_id,mode,vehicle_id,time,event,stop_id\n"


def ride(card, board, alight="", mode="bus", vehicle="V1", day="2019-05-06"):
    """A line under `RIDES`, from ends such as `A 08:00`."""
    ends = [
        f"{day} {time},{stop}" if time else ","
        for stop, _, time in (end.partition(" ") for end in (board, alight))
    ]
    return f"{card},{mode},7,{vehicle},{','.join(ends)}\n"


def tap(card, event, stop, time, mode="metro", vehicle="", day="2019-05-06"):
    """A line under `TAPS`."""
    return f"{card},{mode},{vehicle},{day} {time},{event},{stop}\n"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


class Agency:
    def __init__(self, root, toml=""):
        self.root = Path(root)
        self.spill = self.root / "spill"
        self.spill.mkdir(parents=True, exist_ok=True)
        self.db = self.connect()
        self.configure(toml)

    def connect(self):
        return connect(threads=2, spill=Path(tempfile.mkdtemp(dir=self.spill)))

    def configure(self, toml):
        defaults = {"timezone": "Asia/Shanghai", "start_date": "2019-01-01"}
        self.settings = Settings.model_validate(defaults | tomllib.loads(toml))
        return self

    def land(self, name, content):
        path = self.root / "landing" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def deliveries(self, quiet_seconds=0):
        return Deliveries(self.root, self.settings, quiet_seconds)

    def receive(self):
        deliveries = self.deliveries()
        deliveries.receive(self.db)
        return deliveries

    def build(self, *steps, days=None):
        """Receive, then run steps into the connection's tables: by default the daily ones and the ledger."""
        deliveries = self.receive()
        for table in (RAW_AFC, RAW_GPS, AFC_OUTCOMES, GPS_OUTCOMES, FAILED_DAYS):
            self.db.execute(f"create or replace table {table.name} ({table.definition})")
        self.db.execute(f"create table if not exists stops ({STOPS.definition})")
        for step in steps or (raw.raw_afc, raw.raw_gps, raw.row_ledger):
            if step.period == "whole":
                self.run(step, deliveries)
                continue
            delivered = {day for one in deliveries.listed(step.landed[0]) for day in one.contents.days}
            for day in sorted(delivered if days is None else days):
                if self.settings.start_date <= day <= self.settings.last_day:
                    self.run(step, deliveries, day)
        return self

    def run(self, step, deliveries, day=None):
        with self.db.cursor() as db:  # its own temporary tables, as a step's connection has
            db.execute(MACROS)
            offered = {"db": db, "deliveries": deliveries, "day": day, **step.settings(self.settings)}
            for table, rows in step.run(**offered).items():
                if day is None:
                    db.execute(f"create or replace table {table.name} ({table.definition})")
                conform(db, table, rows, day).insert_into(table.name)

    def read(self, name, content, columns):
        """Land one file, and give some columns of each of its rows as the archive has them."""
        self.land(name, content)
        deliveries = self.receive()
        assert not deliveries.failures()
        rows = self.archived(deliveries.listed()[-1])
        found = self.rows(f"select {columns} {rows} order by row")
        return [row if len(row) > 1 else row[0] for row in found]

    def archived(self, *these):
        """SQL for the archive's rows of some deliveries."""
        copies = self.deliveries().catalogue.copies
        return read_rows(path for one in these for path in copies.rows_of(one))

    def forget(self, path):
        return withdraw(Store(self.root), Path(path))

    def rows(self, query):
        return self.db.execute(query).fetchall()

    def rider_id(self, card):
        define_rider_id(self.db, project_key(self.root))
        return self.db.execute("select rider_id_of(?)", [card]).fetchall()[0][0]

    def rides(self):
        """Each ride as text such as `A 08:00 > B 08:20`, with `?` for what is unknown."""
        return [
            ride
            for (ride,) in self.rows("""
                select format('{} {} > {} {}',
                    coalesce(board_stop, '?'), coalesce(strftime(board_time, '%H:%M'), '?'),
                    coalesce(alight_stop, '?'), coalesce(strftime(alight_time, '%H:%M'), '?')
                ) as ride
                from raw_afc where not is_paired_exit order by coalesce(board_time, alight_time), ride
            """)
        ]

    def ledger(self):
        return dict(self.rows("select outcome, sum(rows) from row_ledger group by outcome"))

    def failure(self):
        [message] = self.receive().failures()
        return message
