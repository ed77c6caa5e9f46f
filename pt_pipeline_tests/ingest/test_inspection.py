import io

from rich.console import Console

from pt_pipeline.cli.inspection import inspect_file
from pt_pipeline_tests.ingest.agency import RIDES, ride, zipped

CARD = "7310094412"


def inspected(path, settings=None):
    output = io.StringIO()
    return inspect_file(path, settings, None, Console(file=output, width=100)), output.getvalue()


def test_a_readable_file_is_shown_without_its_cards_and_nothing_is_written(tmp_path):
    path = tmp_path / "may.csv"
    path.write_text(RIDES + ride(CARD, "[red]Mill 08:00") + ride(CARD, "A 09:00", mode="taxi"))
    is_readable, shown = inspected(path)
    assert is_readable
    assert all(
        text in shown for text in ("[red]Mill", "2019-05-06 08:00:00", 'unknown_mode: "taxi" in row 3')
    )
    assert CARD not in shown
    assert list(tmp_path.iterdir()) == [path]


def test_the_suggested_block_reads_the_file(agency):
    text = f"Card No;Tap Date;Clock;Station;Action\n{CARD};2019-05-06;08:00;A;Entry\n"
    text += f"{CARD};2019-05-06;08:20;B;Exit\n"
    path = agency.land("afc/metro_2019-05.csv", text)
    is_readable, shown = inspected(path, agency.settings)
    assert not is_readable
    assert 'files = "metro*.csv"' in shown
    assert agency.configure(shown[shown.index("[[afc]]\n") :]).build().rides() == ["A 08:00 > B 08:20"]
    assert inspected(path, agency.settings)[0]


def test_the_source_is_guessed_from_the_columns(tmp_path):
    (tmp_path / "a.csv").write_text("Bus No,GPS time,Lat,Long\n1,2019-05-06 08:00,1,2\n")
    (tmp_path / "b.zip").write_bytes(zipped({"stops.txt": "stop_id,stop_lat,stop_lon\nA,1,2\n"}))
    assert '[gps.columns]\nvehicle_id = "Bus No"' in inspected(tmp_path / "a.csv")[1]
    assert "is a GTFS feed" in inspected(tmp_path / "b.zip")[1]


def test_a_file_without_a_header_is_offered_one(tmp_path):
    (tmp_path / "a.csv").write_text(ride(CARD, "A 08:00"))
    _, shown = inspected(tmp_path / "a.csv")
    assert 'header = ["column_1"' in shown
    assert CARD not in shown
