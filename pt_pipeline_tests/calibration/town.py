"""A town laid out in metres, buses that drive round it, and riders who tap."""

import math
from dataclasses import dataclass
from datetime import datetime, time, timedelta

import numpy as np

from pt_pipeline.calibration.day import calibrate_day
from pt_pipeline.orchestration.assets.calibration import calibrate
from pt_pipeline.settings.calibration import CalibrationSettings
from pt_pipeline.tables.raw import RAW_AFC, RAW_GPS, ROUTE_PATTERNS, ROUTE_STOPS, STOPS
from pt_pipeline_tests.support import DAY, broken_rules, keep, load

HOUR = 3600
SPEED_M_S = 8

# High Street runs east from A to H. Its westbound stops, a to h, are 30 m across the road.
EAST, WEST = "ABCDEFGH", "hgfedcba"
HIGH_STREET = {
    stop: complex(x, y)
    for names, y in ((EAST, -15), (WEST[::-1], 15))
    for stop, x in zip(names, (0, 450, 800, 1400, 1800, 2350, 2700, 3300), strict=True)
}
# The same with uneven gaps. On High Street a clock that is one stop out fits almost as well as a right one.
LONG_STREET = {
    stop: complex(x, y)
    for names, y in ((EAST, -15), (WEST[::-1], 15))
    for stop, x in zip(names, (0, 700, 1050, 2150, 2700, 4000, 4400, 5300), strict=True)
}


def at(seconds):
    return None if seconds is None else datetime.combine(DAY, time()) + timedelta(seconds=float(seconds))


def degrees(position, prefix=""):
    return {
        f"{prefix}lat": 40 + position.imag / 111_195,
        f"{prefix}lon": 116 + position.real / 111_195 / math.cos(math.radians(40)),
    }


@dataclass
class Call:
    stop: str
    arrival: int
    departure: int


class Bus:
    def __init__(self, town, name, start):
        self.town, self.name, self.now = town, name, start
        self.calls, self.track, self.routes = [], [], []
        self.rng = np.random.default_rng(len(town.buses))

    def drive(self, *points):
        for point in points:
            self.now += round(abs(point - self.track[-1][1]) / SPEED_M_S) if self.track else 0
            self.track.append((self.now, point))
        return self

    def wait(self, seconds):
        self.now += seconds
        return self.drive(self.track[-1][1])

    def serve(self, stops, route=None):
        self.routes.append((self.now, route))
        for stop in stops:
            arrival = self.drive(self.town.stops[stop]).now
            self.calls.append(Call(stop, arrival, self.wait(int(self.rng.integers(12, 35))).now))
        return self

    def shuttle(self, trips):
        for trip in range(trips):
            self.serve(WEST if trip % 2 else EAST).wait(int(self.rng.integers(60, 300)))
        return self

    def call(self, stop, nth=0):
        return [call for call in self.calls if call.stop == stop][nth]

    def fixes(self, every=25, noise=12):
        times, points = map(np.array, zip(*self.track, strict=True))
        moments = np.arange(times[0], times[-1] + every, every)
        errors = noise * np.random.default_rng(1).standard_normal(2 * len(moments)).view(complex)
        return [
            {"vehicle_id": self.name, "route_id": self.route_at(moment), "time": at(moment), **degrees(point)}
            for moment, point in zip(moments, np.interp(moments, times, points) + errors, strict=True)
        ]

    def route_at(self, moment):
        return next((route for since, route in reversed(self.routes) if since <= moment), None)


class Town:
    """`routes` gives each route's patterns, as strings of one-letter stops."""

    def __init__(self, db, stops=HIGH_STREET, routes=None):
        self.db, self.stops = db, stops
        self.routes = {"7": [EAST, WEST]} if routes is None else routes
        self.buses, self.rides, self.names, self.parents = [], [], {}, {}

    def bus(self, start=8 * HOUR):
        self.buses.append(Bus(self, f"V{len(self.buses) + 1}", start))
        return self.buses[-1]

    def ride(self, bus=None, on=None, off=None, rider=None, **fields):
        """A fare record with taps at these seconds of the day. By default, of a rider who has no other."""
        record = {
            "rider_id": 1000 + len(self.rides) if rider is None else rider,
            "card_type": "adult",
            "mode": "bus",
            "route_id": "7",
            "vehicle_id": bus and bus.name,
            "board_time": at(on),
            "alight_time": at(off),
            "is_paired_exit": False,
        }
        self.rides.append(record | fields)

    def board_everywhere(self, bus, clock_error=0, **fields):
        """A tap-on at each call from which a rider can go somewhere. Returns their stops."""
        calls = [call for call in bus.calls if call.stop not in "Ha"]
        for call in calls:
            self.ride(bus, call.arrival + 8 + clock_error, **fields)
        return "".join(call.stop for call in calls)

    def calibrate(self, fixes=None, **settings):
        stops = [
            {
                "stop_id": stop,
                "parent_station": self.parents.get(stop),
                **(degrees(position) if position is not None else {}),
            }
            for stop, position in self.stops.items()
        ]
        route_stops = [
            {"route_id": route, "route_name": self.names.get(route), "direction": str(number)}
            | {"pattern": number, "sequence": sequence, "stop_id": stop}
            for route, patterns in self.routes.items()
            for number, pattern in enumerate(patterns)
            for sequence, stop in enumerate(pattern, start=1)
        ]
        load(self.db, STOPS, stops)
        load(self.db, ROUTE_STOPS, route_stops)
        load(self.db, ROUTE_PATTERNS)
        load(self.db, RAW_AFC, self.rides)
        load(self.db, RAW_GPS, [fix for bus in self.buses for fix in bus.fixes()] if fixes is None else fixes)
        tables = calibrate_day(self.db, DAY, CalibrationSettings(**settings))
        for table, rows in zip(calibrate.writes, tables, strict=True):
            keep(self.db, table, rows)
        return self

    def rows(self, query):
        return self.db.sql(query).to_dicts()

    def visits(self):
        return self.rows("from stop_visits order by vehicle_id, arrival_time, trip, sequence")

    def trips(self):
        """Each trip's stops, such as `ABCD dcba`."""
        visits, trips = self.visits(), {}
        for visit in visits:
            trips.setdefault((visit["vehicle_id"], visit["trip"]), []).append(visit["stop_id"])
        return " ".join(map("".join, trips.values()))

    def stages(self):
        return self.rows("from calibrated_stages order by rider_id, tap_time")

    def stops_of(self, side):
        """Each ride's `board` or `alight` stop, with `?` for a missing one."""
        return "".join(stage[f"{side}_stop"] or "?" for stage in self.stages())

    def broken_rules(self, table):
        return broken_rules(self.db, table)
