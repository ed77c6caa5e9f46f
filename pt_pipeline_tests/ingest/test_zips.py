import gzip

from pt_pipeline.orchestration.assets import raw
from pt_pipeline_tests.ingest.agency import workbook, zipped

STOPS = "stop_id,stop_lat,stop_lon\n{},1,2\n"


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
    agency.land("network/gtfs.zip", zipped({"4/transit.zip": zipped({"stops.txt": STOPS.format("A")})}))
    assert agency.build(raw.stops).rows("select stop_id from stops") == [("A",)]


def test_the_limit_on_unpacking_holds_for_all_inner_zips_together(agency):
    inner = zipped({"a.csv": day("A") * 150})
    agency.land("afc/may.zip", zipped({"a.zip": inner, "b.zip": inner}))
    assert "raise ingest.max_unpacked_gb" in agency.configure("ingest.max_unpacked_gb = 1e-5").failure()
