"""GTFS and TIDES as they are specified, from landed files to chains."""

from datetime import date

import pytest

from pt_pipeline.errors import UsageError
from pt_pipeline.orchestration.assets import calibration, chains, raw
from pt_pipeline.settings import load_settings
from pt_pipeline_tests.ingest.agency import Agency, zipped
from pt_pipeline_tests.support import DAY

# Kilometres north and east, then the code, name, location type and parent.
STOPS = {
    **{name: (0, east, f"9{east}", name, 0, "") for name, east in zip("ABC", (0, 2, 2.5), strict=True)},
    "B2": (0.03, 2, "", "Mill", 0, ""),
    "D": (5, 0, "", "Harbour Gate", 0, ""),
    "D2": (5.02, 0, "", "Harbour Gate", 0, ""),
    "E": (5, 2, "", "Mill", 0, ""),
    "E2": (5.02, 2, "", "Mill", 0, ""),
    "G": (5.3, 2, "", "G", 0, ""),
    "1": (9, 0, "", "One", 0, ""),
    "2": (9, 1, "", "Two", 0, ""),
    **{f"S{n}": (20 + north, 0, "", f"S{n}", 1, "") for n, north in enumerate((0, 3, 4.2, 9, 10.2, 15))},
    **{door: (20, 0, "", door, 2, "S0") for door in ("north", "south")},
}
TRIPS = {
    "x": ("X", "summer", "A B! C"),
    "w": ("W", "summer", "D E"),
    "back": ("W", "summer", "E2 D2"),
    **{service: ("W", service, "D G") for service in ("autumn", "weekend", "not_today")},
    "n": ("N", "summer", "1 2"),
}
CALENDAR = """service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date
summer,1,1,1,1,1,0,0,20190501,20190831
not_today,1,1,1,1,1,0,0,20190501,20190831
weekend,0,0,0,0,0,1,1,20190501,20190831
autumn,1,1,1,1,1,0,0,20190901,20191231
"""
RIDES = """card_id,mode,route_id,board_time,board_stop,alight_time,alight_stop
no_drop_off,bus,X,2019-05-06 08:00,90,,
no_drop_off,bus,,2019-05-06 17:00,B2,,
calendar,bus,W,2019-05-06 08:01,harbour gate,,
calendar,bus,,2019-05-06 17:01,G,,
kerbs,bus,W,2019-05-06 08:02,Mill,2019-05-06 08:10,Harbour Gate
bus,bus,N,2019-05-06 08:03,1,2019-05-06 08:10,2
rail,rail,,2019-05-06 08:04,1,2019-05-06 08:30,2
"""
TAPS = [
    *[("trip", "08:05", "Enter", "x", "90"), ("trip", "08:50", "Enter", "x", "92")],
    *[("doors", "09:00", "Enter", "", "north"), ("doors", "09:03", "Exit", "", "south")],
    *[("tides", "10:00", "Enter", "", "S0"), ("tides", "10:10", "Transfer exit", "", "S1")],
    *[("tides", "10:35", "Transfer entrance", "", "S2"), ("tides", "10:50", "Exit", "", "S5")],
    *[("gtfs", "11:00", "Enter", "", "S0"), ("gtfs", "11:10", "Exit", "", "S3")],
    *[("gtfs", "11:25", "Enter", "", "S4"), ("gtfs", "11:50", "Exit", "", "S5")],
    *[("neither", "12:00", "Enter", "", "S0"), ("neither", "12:10", "Exit", "", "S1")],
    *[("neither", "12:25", "Enter", "", "S2"), ("neither", "12:50", "Exit", "", "S5")],
]


def lines(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def gtfs(stops, trips, route_type):
    places = [(stop, 31 + n / 111.195, 121 + e / 95.3, *rest) for stop, (n, e, *rest) in stops.items()]
    calls = [
        (trip, place, stop.rstrip("!"), int(stop.endswith("!")))
        for trip, (_, _, order) in trips.items()
        for place, stop in enumerate(order.split())
    ]
    return zipped(
        {
            "agency.txt": "agency_name\nCity\n",
            "calendar.txt": CALENDAR,
            "calendar_dates.txt": "service_id,date,exception_type\nnot_today,20190506,2\n",
            "transfers.txt": "from_stop_id,to_stop_id,transfer_type\nS3,S4,2\nS1,S2,3\n",
            "stops.txt": lines(
                "stop_id,stop_lat,stop_lon,stop_code,stop_name,location_type,parent_station", places
            ),
            "routes.txt": lines("route_id,route_type", {(it[0], route_type) for it in trips.values()}),
            "trips.txt": lines(
                "trip_id,route_id,service_id", [(trip, *it[:2]) for trip, it in trips.items()]
            ),
            "stop_times.txt": lines("trip_id,stop_sequence,stop_id,drop_off_type", calls),
        }
    )


def calibrated(agency):
    agency.build(raw.stops, raw.route_stops, raw.raw_afc, raw.raw_gps)
    for step in (calibration.calibrate, chains.travel_chains):
        for table in step.writes:
            agency.db.execute(f"create table {table.name} ({table.definition})")
        agency.run(step, agency.deliveries(), DAY)
    return agency


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    agency = Agency(tmp_path_factory.mktemp("city"))
    rail = {"1": (30, 0, "", "Central", 0, ""), "2": (52, 0, "", "Airport", 0, "")}
    agency.land("network/bus.zip", gtfs(STOPS, TRIPS, 3))
    agency.land("network/rail.zip", gtfs(rail, {"r": ("R", "summer", "1 2")}, 2))
    agency.land("afc/rides.csv", RIDES)
    taps = [(card, f"{DAY} {time}", *rest) for card, time, *rest in TAPS]
    agency.land(
        "afc/tides.csv", lines("token_id,event_timestamp,fare_action,trip_id_scheduled,stop_id", taps)
    )
    return calibrated(agency)


FIRST_RIDES = {
    "no_drop_off": ("X", "A", "C"),
    "calendar": ("W", "D", "E"),
    "kerbs": ("W", "E2", "D2"),
    "bus": ("N", "bus:1", "bus:2"),
    "rail": (None, "rail:1", "rail:2"),
    "trip": ("X", "A", "C"),
    "doors": (None, "S0", "S0"),
}


@pytest.mark.parametrize("card", FIRST_RIDES)
def test_a_ride_is_placed_as_the_feed_says(city, card):
    rides = f"from calibrated_stages where rider_id = {city.rider_id(card)} order by tap_time"
    assert city.rows(f"select route_id, board_stop, alight_stop {rides}")[0] == FIRST_RIDES[card]


@pytest.mark.parametrize(
    ("card", "stages"), {"tides": [2], "gtfs": [2], "neither": [1, 1], "trip": [1, 1], "doors": []}.items()
)
def test_only_a_designated_transfer_joins_stations_that_are_far_apart(city, card, stages):
    found = city.rows(
        f"select stages from travel_chains where is_travel and rider_id = {city.rider_id(card)}"
    )
    assert [count for (count,) in found] == stages


def test_a_patterns_calendar_has_its_weekdays_and_exceptions(city):
    calendars = (
        "select distinct calendar_start, calendar[:8] from route_patterns where route_id = 'W' order by all"
    )
    assert city.rows(calendars) == [(date(2019, 5, 1), "11100111"), (date(2019, 5, 1), "11111011")]


def test_fixes_out_of_service_are_set_aside(agency):
    kinds = ["In service", "Layover", "", "Deadhead To Layover", "Pullin", "Other not in service"]
    fixes = [(1, f"{DAY} 08:00", 1, 1, kind) for kind in kinds]
    header = "vehicle_id,event_timestamp,latitude,longitude,trip_type"
    assert agency.read("gps/a.csv", lines(header, fixes), "outcome") == [None] * 3 + ["not_in_service"] * 3


def test_ids_that_do_not_match_name_the_column_that_would(agency):
    agency.land("network/stops.csv", lines("stop_id,lat,lon,Pole", [(n, 1, 1, f"P{n}") for n in range(5)]))
    agency.land(
        "gps/a.csv", lines("vehicle_id,time,lat,lon", [(f"D{n}", f"{DAY} 08:00", 1, 1) for n in range(5)])
    )
    rides = [(n, f"{DAY} 08:00", f"P{n}", f"V{n}", f"D{n}") for n in range(5)]
    agency.land("afc/a.csv", lines("card_id,board_time,board_stop,vehicle_id,Device", rides))
    assert calibrated(agency).rows("select distinct kind, hint from id_matches order by kind") == [
        ("stop", 'column "Pole" of landing/network/stops.csv would match'),
        ("vehicle", 'column "Device" of landing/afc/a.csv would match'),
    ]


def test_a_field_is_mapped_through_a_lookup_file_and_read_again_when_that_changes(agency):
    (agency.root / "pipeline.toml").write_text(
        'timezone = "UTC"\nstart_date = 2019-01-01\n[[gps]]\n'
        'columns.vehicle_id = { column = "device", lookup = "fleet.csv", lookup_columns = ["Device", "Bus"] }'
    )
    fixes = lines("device,time,lat,lon", [(device, f"{DAY} 08:00", 1, 1) for device in ("d1", "D2", "D3")])
    for bus in ("101", "102"):
        (agency.root / "fleet.csv").write_text(f"Bus,Device\n{bus},D1\n7,D2\n")
        agency.settings = load_settings(agency.root)
        assert agency.read("gps/a.csv", fixes, "ifnull(vehicle_id, outcome)") == [
            bus,
            "7",
            "unknown_vehicle_id",
        ]
    (agency.root / "fleet.csv").write_text("Bus,Device\n1,D1\n2,D1\n")
    with pytest.raises(UsageError, match="a second meaning"):
        load_settings(agency.root)


def test_with_no_stop_list_a_taps_position_stands_for_its_stop(agency):
    header = "card_id,board_time,board_lat,board_lon,alight_lat,alight_lon"
    agency.land("afc/a.csv", lines(header, [(1, f"{DAY} 08:00", 40.0001, -3.7, 40.0101, -3.7)]))
    journeys = "select origin_stop, destination_stop, distance_m, heading_deg from travel_chains"
    assert calibrated(agency).rows(journeys) == [("@40.000,-3.700", "@40.010,-3.700", 1112, 0)]
