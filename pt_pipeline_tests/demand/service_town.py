"""A town whose stops lie a kilometre apart, and a way to run the service's steps on rows written by hand."""

from datetime import date, timedelta
from string import ascii_uppercase

from pt_pipeline.settings import Settings
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.chains import SERVICE_DAYS
from pt_pipeline.tables.demand import STOP_ZONES
from pt_pipeline.tables.graph import COMPLETED_CHAINS
from pt_pipeline.tables.raw import STOPS
from pt_pipeline_tests.support import MONTH, broken_rules, keep, load

KM = 1000 / 111_195
NEAR_STOPS = {"A2": 0.1, "B2": 1.1, "C2": 2.1}
TOWN_STOPS = [
    {"stop_id": stop, "lat": km * KM, "lon": 0.0}
    for stop, km in ({stop: km for km, stop in enumerate(ascii_uppercase)} | NEAR_STOPS).items()
]


def may(complete=range(1, 32), weekend=(5, 6), holidays=(), worked=()):
    """May 2019, which begins on a Wednesday."""
    return [
        {
            "service_date": day,
            "is_working_day": day.day in worked or not (day.weekday() in weekend or day.day in holidays),
            "holiday": "Holiday" if day.day in holidays else None,
            "status": "complete" if day.day in complete else "missing",
        }
        for day in (MONTH + timedelta(days) for days in range(31))
    ]


def ride(route, board, alight, day=6, rider=1, **more):
    """An end is a stop and a time, such as `A 08:00`. Either may be `?`, and the time may be left out."""
    row = {"service_date": date(2019, 5, day), "rider_id": rider, "route_id": route, "mode": "bus"}
    for side, end in (("board", board), ("alight", alight)):
        stop, _, time = end.partition(" ")
        row[f"{side}_stop"] = None if stop == "?" else stop
        row[f"{side}_time"] = f"2019-05-{day:02} {time}:00" if time else None
    tap_time = row["board_time"] or row["alight_time"] or f"2019-05-{day:02} 08:00:00"
    return row | {"tap_time": tap_time, "passengers": 1, "traveller": "holder"} | more


def journeys(*journeys):
    """The two tables, for journeys that are each a purpose followed by rides."""
    chains = [
        {
            **{name: rides[0][name] for name in ("service_date", "rider_id")},
            "depart_time": rides[0]["tap_time"],
            "arrive_time": rides[-1]["alight_time"],
            "origin_stop": rides[0]["board_stop"],
            "destination_stop": rides[-1]["alight_stop"],
            "purpose": purpose,
            "stages": len(rides),
        }
        for purpose, *rides in journeys
    ]
    return {COMPLETED_CHAINS: chains, CALIBRATED_STAGES: [ride for _, *rides in journeys for ride in rides]}


def rows_from(db, step, tables, **blocks):
    """The step's rows as dicts. They must break no rule."""
    zones = [{"stop_id": stop["stop_id"], "zone": stop["stop_id"][0]} for stop in TOWN_STOPS]
    tables = {SERVICE_DAYS: may(complete=[6]), STOPS: TOWN_STOPS, STOP_ZONES: zones} | tables
    for reading in step.reads:
        load(db, reading.table, tables.get(reading.table, ()))
    settings = Settings(timezone="UTC", start_date=MONTH, **blocks)
    [(table, rows)] = step.run(db=db, **step.settings(settings)).items()
    kept = keep(db, table, rows).to_arrow_table().to_pylist()
    assert broken_rules(db, table) == set()
    return kept
