import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl

from pt_pipeline_tests.ingest.agency import workbook, zipped

EIGHT = datetime(2019, 5, 6, 8)


def edited(content, edit):
    book, data = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    edit(book["rides"])
    book.save(data)
    return data.getvalue()


def test_a_date_is_not_a_time_but_midnight_is(agency):
    times = [EIGHT, datetime(2019, 5, 7), date(2019, 5, 7), EIGHT - timedelta(milliseconds=4)]
    content = workbook(rides=[["card_id", "board_time"], *([1, one] for one in times)])
    assert agency.read("afc/a.xlsx", content, "time") == [EIGHT, datetime(2019, 5, 7), None, EIGHT]


def test_a_column_of_dates_is_refused_even_if_its_format_shows_a_clock(agency):
    agency.land("afc/a.xlsx", workbook(rides=[["card_id", "board_time"], [1, datetime(2019, 5, 6)]]))
    assert "A time needs its date too" in agency.failure()


def test_a_date_and_a_clock_can_be_joined(agency):
    agency.configure("""[[afc]]\ncolumns.board_time.sql = "day || ' ' || clock" """)
    rows = [[1, EIGHT.date(), clock] for clock in (time(8), time(0), timedelta(hours=24, minutes=10))]
    assert agency.read("afc/a.xlsx", workbook(rides=[["card_id", "day", "clock"], *rows]), "time") == [
        EIGHT,
        datetime(2019, 5, 6),
        datetime(2019, 5, 7, 0, 10),
    ]


def test_the_zeros_that_a_number_format_shows_are_kept(agency):
    content = workbook(rides=[[], [None, "card_id", "board_time"], [None, 41, EIGHT], [None, 41, EIGHT]])
    content = edited(content, lambda sheet: setattr(sheet["B3"], "number_format", "0000"))
    assert agency.read("afc/a.xlsx", content, "rider_id") == [agency.rider_id("0041"), agency.rider_id("41")]


def test_a_formula_is_its_saved_value_and_a_row_that_needs_a_missing_one_is_set_aside(agency):
    formulas = [["=1", None], ["=2", None], ["=3", None], ["#REF!", None], ["senior", "=4"]]
    rows = [["card_id", "board_time", "card_type", "note"], *([1, EIGHT, *cells] for cells in formulas)]
    with zipfile.ZipFile(io.BytesIO(workbook(rides=rows))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    for formula, saved in [(1, "student"), (2, "")]:
        parts["xl/worksheets/sheet2.xml"] = parts["xl/worksheets/sheet2.xml"].replace(
            f"><f>{formula}</f><v />", f' t="str"><f>{formula}</f><v>{saved}</v>'
        )
    assert agency.read("afc/a.xlsx", zipped(parts), "coalesce(card_type, detail)") == [
        "student",
        "adult",
        "a formula has no saved value",
        "a formula gave #REF!",
        "senior",
    ]


def test_a_failed_formula_in_text_is_no_rider_and_no_answer(agency):
    text = "card_id,is_commuter,survey_date,age\n#VALUE!,y,2019-05-06,3\n1,y,2019-05-06,#DIV/0!\n"
    assert agency.read("survey/s.csv", text, "outcome, answers") == [("malformed_row", None), (None, {})]


def test_a_stray_cell_far_away_does_not_use_up_the_memory(agency):
    content = workbook(rides=[["card_id", "board_time"], [1, EIGHT]])
    agency.land("afc/a.xlsx", edited(content, lambda sheet: sheet.cell(5000, 16_000, "x")))
    assert "Delete any stray cells" in agency.failure()


def test_an_open_document_spreadsheet_is_read(agency):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    content = f"""<office:document-content><office:body><office:spreadsheet><table:table table:name="rides">
        <table:table-row>{text("card_id")}{text("board_time")}</table:table-row>
        <table:table-row><table:table-cell office:value-type="float" office:value="41"/><table:table-cell
        office:value-type="date" office:date-value="2019-05-06T08:00:00"/></table:table-row>
        </table:table></office:spreadsheet></office:body></office:document-content>"""
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": content,
    }
    assert agency.read("afc/a.ods", zipped(parts), "rider_id, time") == [(agency.rider_id("41"), EIGHT)]
