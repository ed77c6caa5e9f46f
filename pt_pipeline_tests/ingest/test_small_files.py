"""Small files are read together, and must come out as if each had been read alone."""

import pytest

from pt_pipeline.ingest.archive import intake
from pt_pipeline_tests.ingest.agency import RIDES, TAPS, Agency, ride, tap

FILES = {
    "a.csv": RIDES + ride("10001", "A 08:00", "B 08:20") + ride("10002", "A 08:01", "C 08:30"),
    "b.csv": RIDES + "10003,bus\n" + ride("10004", "B 09:00", "A 09:20", day="2019-05-07"),
    "day_first.csv": RIDES
    + ride("10005", "A 08:00", day="13/05/2019")
    + ride("10005", "A 09:00", day="03/05/2019"),
    "month_first.csv": RIDES
    + ride("10006", "A 08:00", day="05/13/2019")
    + ride("10006", "A 09:00", day="03/05/2019"),
    "in_doubt.csv": RIDES + ride("10007", "A 08:00", day="03/05/2019"),
    "no_rows.csv": RIDES,
    "nothing_readable.csv": RIDES + ride("10008", "A never") * 6,
    "other_columns.csv": "x,y\n1,2\n",
    "taps.csv": TAPS + tap("10009", "on", "A", "08:00"),
    "z.csv": RIDES + ride("10010", "C 10:00", "A 10:20"),
}


def received(root):
    agency = Agency(root)
    for name, content in FILES.items():
        agency.land(f"afc/{name}", content)
    deliveries = agency.receive()
    rows = agency.archived(*deliveries.in_force("afc"))
    contents = {one.name: (one.contents, one.error) for one in deliveries.listed()}
    return contents, agency.rows(f"select * exclude (rider_id) {rows} order by delivery, row")


@pytest.mark.parametrize("together", [3, 32])
def test_files_read_together_give_what_each_gives_alone(tmp_path, monkeypatch, together):
    monkeypatch.setattr(intake, "BUNDLED_FILES", together)
    contents, rows = received(tmp_path / "together")
    monkeypatch.setattr(intake, "BUNDLED_FILES", 1)

    assert (contents, rows) == received(tmp_path / "alone")
    failed = {name for name, (_, error) in contents.items() if error}
    assert failed == {"in_doubt.csv", "nothing_readable.csv", "other_columns.csv"}
    assert sorted(map(str, contents["day_first.csv"][0].days)) == ["2019-05-03", "2019-05-13"]
    assert sorted(map(str, contents["month_first.csv"][0].days)) == ["2019-03-05", "2019-05-13"]
