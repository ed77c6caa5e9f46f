import gzip

import pytest

from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import workbook, zipped


def day(stop):
    return f"card_id,board_time,board_stop\n1,2019-05-06 08:00,{stop}\n"


def test_the_files_of_a_zip_are_one_table_whatever_their_order_of_columns(agency):
    files = {
        "may/2.csv": "Board Stop;fare;Card ID;board_time\nB;2;1;2019-05-06 08:00\n",
        "may/1.csv": day("A"),
        "may/3.csv.gz": gzip.compress(day("C").encode()),
        "may/4.zip": zipped({"1.csv": day("D")}),
        "may/5.xlsx": workbook(rides=[line.split(",") for line in day("E").splitlines()]),
        "may/6.csv": "",
        "may/README.txt": "Five days",
        "__MACOSX/may/1.csv": b"\xff\0",
    }
    assert agency.read("afc/may.zip", zipped(files), "row, board_stop") == list(
        zip([2, 4, 6, 8, 10], "ABCDE", strict=True)
    )


def test_a_zipped_file_with_none_of_the_columns_is_accounted_for(agency):
    files = {"a.csv": day("A"), "codes.csv": "code,meaning\n1,adult\n"}
    assert agency.read("afc/may.zip", zipped(files), "coalesce(board_stop, detail)") == [
        "A",
        "other columns in codes.csv",
    ]


def test_a_feed_may_be_zipped_inside_a_zip(agency):
    agency.land("network/gtfs.zip", zipped({"4/transit.zip": feed("7", "A", "t1")}))
    assert agency.build(raw.stops).rows("select stop_id from stops") == [("A",)]


def feed(route, stops, trip, lat=1, **files):
    return zipped(
        {
            "stops.txt": "stop_id,stop_lat,stop_lon\n" + "".join(f"{stop},{lat},2\n" for stop in stops),
            "routes.txt": f"route_id\n{route}\n",
            "trips.txt": f"route_id,trip_id\n{route},{trip}\n",
            "stop_times.txt": "trip_id,stop_sequence,stop_id\n"
            + "".join(f"{trip},{place},{stop}\n" for place, stop in enumerate(stops)),
        }
        | {f"{name}.txt": text for name, text in files.items()}
    )


def test_feeds_in_one_zip_are_read_together(agency):
    rail = feed("L", "BC", "t2", routes="route_short_name,route_id\nRed,L\n")
    agency.land("network/gtfs.zip", zipped({"bus.zip": feed("7", "AB", "t1"), "rail.zip": rail}))
    agency.build(raw.stops, raw.route_stops)
    assert agency.rows("select stop_id from stops order by all") == [("A",), ("B",), ("C",)]
    assert agency.rows(
        "select route_id, string_agg(stop_id, '' order by sequence) from route_stops group by all order by 1"
    ) == [("7", "AB"), ("L", "BC")]


@pytest.mark.parametrize(
    ("rail", "clash"),
    [
        (feed("L", "CD", "t1"), "trip_id t1"),
        (feed("L", "A", "t2", lat=5), "stop_id A"),
    ],
    ids=["a trip", "a stop"],
)
def test_feeds_in_one_zip_that_use_an_id_differently_must_be_unpacked(agency, rail, clash):
    agency.land("network/gtfs.zip", zipped({"bus.zip": feed("7", "AB", "t1"), "rail.zip": rail}))
    assert f"{clash} differently. Unpack it." in agency.failure()


def test_the_limit_on_unpacking_holds_for_all_inner_zips_together(agency):
    inner = zipped({"a.csv": day("A") * 150})
    agency.land("afc/may.zip", zipped({"a.zip": inner, "b.zip": inner}))
    assert "raise ingest.max_unpacked_gb" in agency.configure("ingest.max_unpacked_gb = 1e-5").failure()
