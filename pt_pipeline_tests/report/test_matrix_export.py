import csv
import json

import h5py
import pytest

from pt_pipeline.errors import UsageError
from pt_pipeline.report.export import export_table
from pt_pipeline.tables.demand import OD_MATRIX, STOP_OD_MATRIX, STOP_ZONES
from pt_pipeline.tables.raw import ZONES
from pt_pipeline.tables.service import ZONE_COMMUTING
from pt_pipeline_tests.support import MONTH, load

OUTLINE = {"type": "Polygon", "coordinates": [[[0, 0], [4, 0], [0, 4], [0, 0]]]}


def cell(origin, destination, trips, period="am/pm", **more):
    ends = {"origin_zone": origin, "destination_zone": destination}
    return {"month": MONTH, "day_type": "working", "period": period, "trips": trips} | ends | more


@pytest.fixture
def town(db):
    polygons = [{"zone": zone, "zone_name": name} for zone, name in [("20", "Port"), ("3", "Moor")]]
    load(db, ZONES, [polygon | {"lat": 1, "lon": 2, "geometry": json.dumps(OUTLINE)} for polygon in polygons])
    stops = [("A", "20", "Port", 1, 2), ("B", "=Mill", "=Mill", 3, 4), ("C", "Unused", "Unused", 5, 6)]
    names = ["stop_id", "zone", "zone_name", "zone_lat", "zone_lon"]
    about = {"month": MONTH, "source": "grid", "stop_lat": 7, "stop_lon": 8}
    load(db, STOP_ZONES, [dict(zip(names, stop, strict=True)) | about for stop in stops])
    cells = [
        cell("20", "=Mill", 2.5, purpose="work", commuter_trips=2, origin_stop="A", destination_stop="B"),
        cell("20", "=Mill", 1, period="night", origin_stop="A", destination_stop="B"),
        cell("=Mill", None, 4, origin_stop="B"),
    ]
    load(db, STOP_OD_MATRIX, cells)
    load(db, OD_MATRIX, [{key: value for key, value in row.items() if "stop" not in key} for row in cells])
    return db


def test_an_omx_file_follows_the_standard_and_has_its_key_beside_it(town, tmp_path):
    assert export_table(town, OD_MATRIX, tmp_path / "od.omx", None, "") == 3
    with h5py.File(tmp_path / "od.omx") as file:
        assert (file.attrs["OMX_VERSION"], list(file.attrs["SHAPE"])) == ("0.2", [4, 4])
        assert all(matrix.chunks and matrix.compression == "gzip" for matrix in file["data"].values())
        assert list(file["lookup/zone"]) == [3, 20, 21, 22]
        assert file["data/working"][:].tolist() == [[0] * 4, [0, 0, 3.5, 0], [0, 0, 0, 4], [0] * 4]
        assert {name: matrix[:].sum() for name, matrix in file["data"].items()} == {
            "working": 7.5,
            "working_am_pm": 6.5,
            "working_am_pm_work": 2.5,
            "working_am_pm_unknown": 4,
            "working_am_pm_commuters": 2,
            "working_night": 1,
            "working_night_unknown": 1,
        }
    key = csv.DictReader((tmp_path / "od_zones.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["number"], row["name"]) for row in key] == [
        ("3", "Moor"),
        ("20", "Port"),
        ("21", "'=Mill"),
        ("22", "Unknown"),
    ]


def test_stops_make_an_omx_file_too(town, tmp_path):
    export_table(town, STOP_OD_MATRIX, tmp_path / "od.omx", None, "")
    with h5py.File(tmp_path / "od.omx") as file:
        assert file["data/working"][:].tolist() == [[0, 3.5, 0], [0, 0, 4], [0, 0, 0]]


def test_an_omx_file_holds_one_month(town, tmp_path):
    town.execute("insert into od_matrix (month) values ('2019-06-01')")
    with pytest.raises(UsageError, match="--month"):
        export_table(town, OD_MATRIX, tmp_path / "od.omx", None, "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("table", "shapes"),
    [
        (OD_MATRIX, [[[2, 1], [4, 3]], None, [[2, 1], [4, 3]]]),
        (STOP_OD_MATRIX, [[[8, 7], [8, 7]], None, [[8, 7], [8, 7]]]),
        (ZONES, [OUTLINE["coordinates"]] * 2),
        (ZONE_COMMUTING, [OUTLINE["coordinates"], [4, 3]]),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_rows_become_lines_outlines_and_points(town, tmp_path, table, shapes):
    load(town, ZONE_COMMUTING, [{"month": MONTH, "zone": zone} for zone in ("20", "=Mill")])
    export_table(town, table, tmp_path / "out.geojson", None, "")
    features = json.loads((tmp_path / "out.geojson").read_bytes())["features"]
    assert [feature["geometry"] and feature["geometry"]["coordinates"] for feature in features] == shapes
    assert set(features[0]["properties"]) == {column.name for column in table.columns} - {"geometry"}
