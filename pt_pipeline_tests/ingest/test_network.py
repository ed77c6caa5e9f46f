from datetime import date

import pytest

from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import zipped


def feed(trips, start="20190101", agency="City Bus", lat=1, end="20991231"):
    """A feed whose trips are given as {(route, direction, trip): stops}."""
    stops = sorted({stop for calls in trips.values() for stop in calls})
    return {
        "agency.txt": f"agency_name\n{agency}\n",
        "calendar.txt": f"service_id,start_date,end_date\nall,{start},{end}\n",
        "calendar_dates.txt": "",
        "routes.txt": "route_id,route_short_name\n"
        + "".join({f"{route},No {route}\n" for route, _, _ in trips}),
        "stops.txt": "stop_id,stop_name,stop_lat,stop_lon\n"
        + "".join(f"{stop},,{lat},2\n" for stop in stops),
        "trips.txt": "route_id,direction_id,trip_id\n" + "".join(",".join(trip) + "\n" for trip in trips),
        "stop_times.txt": "trip_id,arrival_time,stop_sequence,stop_id\n"
        + "".join(
            f"{trip},25:00:00,{5 * place},{stop}\n"
            for (_, _, trip), calls in trips.items()
            for place, stop in reversed(list(enumerate(calls)))
        ),
    }


def editions(agency):
    return agency.build(raw.stops).rows("""
        select valid_from, valid_to, string_agg(stop_id, '' order by stop_id) from stops
        group by all order by valid_from nulls first
    """)


def patterns(agency):
    return agency.build(raw.route_stops).rows("""
        select route_id, direction, pattern, string_agg(stop_id, '' order by sequence) from route_stops
        group by all order by all
    """)


def test_each_distinct_order_of_stops_is_a_pattern(agency):
    trips = {("7", "0", "a"): "ABCD", ("7", "0", "b"): "ABCD", ("7", "0", "c"): "ABE", ("8", "", "d"): "ABCA"}
    agency.land("network/feed.zip", zipped({f"gtfs/{name}": text for name, text in feed(trips).items()}))
    assert patterns(agency) == [("7", "0", 1, "ABCD"), ("7", "0", 2, "ABE"), ("8", None, 1, "ABCA")]


def test_a_folder_keeps_platforms_and_stations_and_accounts_for_other_rows(agency):
    files = feed({("1", "0", "a"): ["1N"]})
    files["stops.txt"] = (
        "stop_id,stop_lat,stop_lon,location_type,parent_station\n1,5,5,1,\n1N,5,5,,1\ndoor,5,5,2,1\n"
    )
    files["stop_times.txt"] += "ghost,,1,1N\n"
    for name, text in files.items():
        agency.land(f"network/{name}", text)
    agency.build(raw.stops, raw.row_ledger)
    assert agency.rows("select stop_id, parent_station from stops order by all") == [("1", None), ("1N", "1")]
    assert agency.ledger() == {"kept": 5, "not_a_stop": 1, "missing_trip": 1}


def test_a_later_feed_starts_an_edition_and_other_operators_carry_on(agency):
    agency.land("network/june.zip", zipped(feed({("7", "0", "a"): "ABD"}, start="20190601", lat=1.001)))
    agency.land("network/may.zip", zipped(feed({("7", "0", "a"): "ABC"})))
    agency.land("network/trains.zip", zipped(feed({("L", "0", "a"): "XY"}, start="20190301")))
    assert editions(agency) == [(None, date(2019, 5, 31), "ABCXY"), (date(2019, 6, 1), None, "ABDXY")]
    assert agency.rows("select lat from stops where stop_id = 'A' order by valid_from nulls first") == [
        (1,),
        (1.001,),
    ]


def test_an_id_that_two_operators_use_for_different_stops_is_kept_for_each(agency):
    agency.land("network/bus.zip", zipped(feed({("7", "0", "a"): "AB"})))
    agency.land("network/ferry.zip", zipped(feed({("F", "0", "a"): "BC"}, agency="Ferries", lat=9)))
    stops = agency.build(raw.stops).rows("select stop_id, lat, is_ambiguous from stops order by stop_id")
    assert stops == [("A", 1, False), ("C", 9, False), ("bus:B", 1, True), ("ferry:B", 9, True)]


@pytest.mark.parametrize("start", ["20190101", "20190301"])
def test_a_feed_that_covers_an_older_one_corrects_it_and_its_dropped_stops_stay(agency, start):
    agency.land("network/feed.zip", zipped(feed({("7", "0", "a"): "ABC"}, start, lat=9)))
    agency.receive()
    agency.land("network/feed.zip", zipped(feed({("7", "0", "a"): "ABD"})))
    assert editions(agency) == [(None, None, "ABCD")]
    assert agency.rows("select lat from stops order by stop_id") == [(1,), (1,), (9,), (1,)]
    assert patterns(agency) == [("7", "0", 1, "ABD")]


def test_a_past_feed_that_lands_late_stands_only_for_the_past(agency):
    agency.land("network/june.zip", zipped(feed({("7", "0", "a"): "ABD"}, start="20190601")))
    agency.receive()
    agency.land("network/may.zip", zipped(feed({("7", "0", "a"): "ABC"}, end="20190630")))
    assert editions(agency) == [(None, date(2019, 5, 31), "ABC"), (date(2019, 6, 1), None, "ABD")]


@pytest.mark.parametrize("operator", ["City Bus", "Rail"])
def test_feeds_that_share_only_a_route_id_are_both_kept_and_the_id_is_flagged(agency, operator):
    agency.land("network/bus.zip", zipped(feed({("1", "0", "a"): "AB", ("2", "0", "b"): "CD"})))
    agency.land("network/rail.zip", zipped(feed({("1", "0", "a"): "XY"}, "20190301", operator)))
    assert editions(agency) == [(None, None, "ABCDXY")]
    assert patterns(agency) == [("1", "0", 1, "AB"), ("1", "0", 2, "XY"), ("2", "0", 1, "CD")]
    assert agency.rows("select distinct route_id from route_stops where is_ambiguous") == [("1",)]


@pytest.mark.parametrize(
    ("columns", "calls", "found"),
    [(",stop_id", "a,1,,A\na,2,,B\n", [("7", "0", 1, "AB")]), ("", "", [])],
)
def test_calls_at_areas_are_no_fault(agency, columns, calls, found):
    areas = "".join(f"a,{place},zone{columns[:1]}\n" for place in range(3, 33))
    stop_times = f"trip_id,stop_sequence,location_id{columns}\n{calls}{areas}"
    agency.land("network/feed.zip", zipped(feed({("7", "0", "a"): "AB"}) | {"stop_times.txt": stop_times}))
    assert patterns(agency) == found
    assert agency.build(raw.row_ledger).ledger()["not_a_stop"] == 30


def test_a_feeds_ids_are_its_own_unless_fare_records_would_spell_them_otherwise(agency):
    stops = ["NA", "1.0", "1", "1E+5", "41.0"]
    agency.land("network/feed.zip", zipped(feed({("NA", "0", "NULL"): stops})))
    agency.build(raw.stops, raw.route_stops)
    assert agency.rows(
        "select route_id, stop_id from route_stops join stops using (stop_id) order by sequence"
    ) == [("NA", stop) for stop in ["NA", "1.0", "1", "1E+5", "41"]]


def test_a_fault_in_a_feed_names_its_table(agency):
    agency.land(
        "network/feed.zip", zipped(feed({("7", "0", "a"): "AB"}) | {"trips.txt": "route_id,trip\n7,a\n"})
    )
    assert "landing/network/feed.zip: in trips.txt, it has no column for trip_id" in agency.failure()


def test_a_newer_stop_list_corrects_an_older_one_and_keeps_its_other_stops(agency):
    agency.land("network/stops.csv", "stop_id,lat,lon\nA,1,1\nB,2,2\n")
    agency.receive()
    agency.land("network/stops.csv", "stop_id,lat,lon\nA,3,3\nC,0,0\nD,5,5\nD,4,4\nD,4,4\n")
    agency.build(raw.stops, raw.row_ledger)
    assert agency.rows("select stop_id, lat from stops order by all") == [
        ("A", 3),
        ("B", 2),
        ("C", None),
        ("D", 4),
    ]
    assert agency.ledger() == {"kept": 4, "superseded": 1, "conflicting": 1, "duplicate": 1}


def test_a_route_list_is_ordered_by_number_and_overrules_a_feed(agency):
    agency.land("network/feed.zip", zipped(feed({("7", "0", "a"): "ABC"})))
    agency.land(
        "network/route_stops.csv", "route_id,direction,sequence,stop_id\n7,up,10,A\n7,up,9,C\n7,down,1,A\n"
    )
    assert patterns(agency) == [("7", "down", 1, "A"), ("7", "up", 2, "CA")]


def test_a_feed_with_one_more_agency_replaces_the_last_but_another_operators_routes_do_not(agency):
    agency.land("network/may.zip", zipped(feed({("7", "0", "a"): "ABC"})))
    agency.land(
        "network/june.zip", zipped(feed({("7", "0", "a"): "AC"}, "20190601", "City Bus\nVillage Bus"))
    )
    agency.land("network/coach.zip", zipped(feed({("X", "0", "a"): "CA"}, "20190301", "Coaches")))
    agency.build(raw.route_stops)
    june = (
        "select string_agg(stop_id, '' order by route_id, sequence) from route_stops where valid_to is null"
    )
    assert agency.rows(june) == [("ACCA",)]
