"""Simulating a city and reading its files back."""

from datetime import date

from pt_pipeline.database import connect
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.riders import define_rider_id
from pt_pipeline.simulation import Scenario, simulate

WEEKEND = Scenario(riders=4000, days=3, start=date(2019, 5, 10))  # Friday to Sunday


def simulated(root, scenario):
    """A connection with a table for each kind of landing file and truth file."""
    simulate(root, scenario)
    db = connect(threads=1)
    define_rider_id(db, project_key(root))
    for name in ["afc", "gps", "survey", "stops", "route_stops"]:
        if files := [str(path) for path in sorted(root.glob(f"landing/*/{name}*.csv"))]:
            types = ", types = {card_id: 'varchar'}" if name in ("afc", "survey") else ""
            db.execute(f"create table {name} as from read_csv({files}{types})")
    for name in ["riders", "rides", "visits", "clocks"]:
        db.execute(f"create table {name} as from '{root}/truth/{name}*.parquet'")
    return db


def values(db, query):
    return {value for (value,) in db.sql(query).fetchall()}


def landed(root):
    return {path.name: path.read_bytes() for path in root.glob("landing/*/*")}
