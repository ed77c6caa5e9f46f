"""Small groups are hidden from subtraction too, and what is left is true. Charts are read, but not drawn."""

import pytest

from pt_pipeline.report.sections import (
    commutes,
    days,
    flows,
    habits,
    matrix,
    quality,
    routes,
    survey,
    transfers,
    weeks,
)
from pt_pipeline.report.zone_figures import commuter_zones
from pt_pipeline.settings.demand import DemandSettings
from pt_pipeline.settings.operations import PrivacySettings
from pt_pipeline.tables.catalogue import TABLES
from pt_pipeline_tests.report.month import calendar, commuting, flow, journeys, riders, route
from pt_pipeline_tests.support import DAY, load

PRIVACY = PrivacySettings()


def given(db, **rows_by_table):
    for name, rows in rows_by_table.items():
        load(db, TABLES[name], rows)


def said(figure, field="about"):
    """A field of every row that a chart holds."""

    def find(part):
        if isinstance(part, dict) and isinstance(part.get("values"), list):
            yield from (row[field] for row in part["values"] if isinstance(row, dict) and field in row)
        elif isinstance(part, dict) and "datasets" in part:
            yield from (value for rows in part["datasets"].values() for value in find({"values": rows}))
        elif isinstance(part, dict | list):
            for inner in part.values() if isinstance(part, dict) else part:
                yield from find(inner)

    return list(find(figure.chart.to_dict(validate=False)))


def texts(listing):
    return [[getattr(cell, "text", cell) for cell in row.values()] for row in listing.rows]


def test_a_half_hour_has_its_share_of_all_departures(db):
    tables = riders(student=40)
    for number, chain in enumerate(tables["travel_chains"][10:]):
        chain["depart_time"] = f"{DAY} {10 + number // 3}:00"
    given(db, service_days=calendar(), **tables)
    figure = habits.departure_times(db, PRIVACY)
    assert said(figure) == ["From 08:00: 25.0%"]
    assert said(figure, "panel") == ["Students (75% hidden)"]


def test_a_few_missing_stops_are_not_taken_for_none(db):
    rides = [
        {"mode": "bus", "board_source": "recorded", "alight_source": source}
        for source in ["recorded"] * 64 + ["missing"] * 8
    ]
    given(db, calibrated_stages=rides)
    assert said(quality.stop_sources(db, PRIVACY)) == [
        "Recorded: 100.0%",
        "Missing: 11.1%",
        "Recorded: 88.9%",
    ]


def test_a_survey_group_cannot_be_had_by_subtraction(db):
    answers = [
        {
            "question": "job",
            "answer": answer,
            "commuters": count,
            "share_of_commuters": count / 100,
            "non_commuters": 0,
        }
        for answer, count in {"Clerk": 70, "Nurse": 27, "Mayor": 3}.items()
    ]
    given(db, survey_demographics=answers)
    figure = survey.demographics(db, PRIVACY)
    assert said(figure, "answer") == ["Clerk", "Clerk", "(not shown)"]
    assert said(figure, "share") == pytest.approx([0.7, 0, 0.3])


def test_no_step_of_the_funnel_is_a_few_respondents(db):
    counts = [221, 218, 204, 192, 189]
    given(db, survey_funnel=[{"position": -n, "label": str(n), "respondents": n} for n in counts])
    assert said(survey.funnel(db, PRIVACY), "value") == [221, 204, 189]


def test_a_few_gaps_cannot_be_had_from_their_total(db):
    kind = {"transfer": "bus>bus", "measure": "alight_to_board", "gaps": 55, "links": 52, "cap_minutes": 15}
    given(db, transfer_thresholds=[kind | {"histogram": [10, 30, 0, 0, 0, 0, 12, *[0] * 8, 3]}])
    figure = transfers.transfer_gaps(db, PRIVACY)
    assert said(figure) == ["0 to 5 minutes: 40 gaps"]
    assert "Over 81% of 55 gaps are transfers; 27% hidden" in str(figure.chart.to_dict(validate=False))


def test_a_days_bar_has_its_true_height(db):
    given(db, service_days=calendar(), **riders(commuter=30, student=12, senior=3))
    assert said(days.journeys_per_day(db, PRIVACY)) == [
        "Mon 6, adult: 30 journeys",
        "Mon 6, the rest: 15 journeys",
    ]


@pytest.mark.parametrize(
    ("minutes", "within_45", "over_60", "last_bar"),
    [
        pytest.param({20: 70, 50: 20, 90: 10}, "70%", "10%", "Over 60 minutes: 10.0%", id="all large"),
        pytest.param({20: 85, 50: 12, 90: 3}, "85%", "under 16%", "Over 45 minutes: 15.0%", id="a few long"),
        pytest.param({20: 60, 30: 37, 90: 3}, "over 59%", "under 41%", None, id="a few over both"),
    ],
)
def test_a_few_long_commutes_are_joined_to_the_next_longest(db, minutes, within_45, over_60, last_bar):
    given(db, zone_commuting=[commuting(100, minutes=minutes)])
    assert [tile.value for tile in commutes.key_figures(db, PRIVACY).tiles[1:3]] == [within_45, over_60]
    assert last_bar is None or said(commutes.durations(db, PRIVACY))[-1] == last_bar


def test_a_rare_kind_of_week_is_pooled_with_the_next_rarest_everywhere(db):
    city = commuting(100, full_week=77, hybrid=20, shift=3)
    given(db, zone_commuting=[city, city | {"scope": "home", "zone": "Mill"}])
    assert texts(weeks.patterns(db, PRIVACY)) == [["Full week", 77, "77%"], ["The rest", 23, "23%"]]
    assert [zone["hybrid_share"] for zone in commuter_zones(db, PRIVACY)] == [None]


def test_districts_leave_neither_a_few_commuters_nor_a_few_hybrid_ones(db):
    zones = [
        commuting(61, "Mill", hybrid=20),
        commuting(33, "Port", hybrid=11),
        commuting(6, "Mine", hybrid=2),
    ]
    given(db, zone_commuting=[commuting(100, hybrid=33), *zones])
    shown = [(zone["zone"], zone["commuters"], zone["hybrid_share"]) for zone in commuter_zones(db, PRIVACY)]
    assert shown == [("Mill", 61, 20 / 61), ("Port", 30, None)]


def test_a_flow_that_is_nearly_all_of_its_district_is_rounded(db):
    given(
        db,
        commuter_flows=[flow(102, "Mill"), flow(44, "Mine"), {"kind": "suppressed", "commuters": 25}],
        zone_commuting=[commuting(105, "Mill"), commuting(66, "Mine")],
    )
    assert [row[2] for row in texts(flows.largest_flows(db, PRIVACY))] == ["≈100", "44"]


def test_a_cell_of_the_matrix_cannot_be_had_from_its_row(db):
    pairs = [("Mill", "Mill", 52), ("Mill", "Port", 23), ("Mill", "Mine", 4), ("Port", "Mill", 31)]
    given(db, service_days=calendar(), zones=[], stops=[], **journeys(*pairs))
    _, totals, cells = matrix.journeys_by_zone(db, PRIVACY)
    assert texts(totals) == [["Mill", "79"], ["Port", "31"]]
    assert [row[1:] for row in texts(cells)] == [["52", "≈20", None], ["31", None, None]]


def test_a_routes_peak_is_per_hour_and_no_step_in_its_load_is_one_rider(db):
    loads = [*route("7", [61, 62, 0]), *route("7", [90, 90, 0], "midday"), *route("Lone", [99, 0], riders=9)]
    given(db, service_days=calendar(), route_loads=loads)
    listing, profile = routes.busiest_routes(db, PRIVACY, DemandSettings())
    assert [row[:4] for row in texts(listing)] == [["Bus 7", "150", 60, "Morning\u00a0peak"]]
    assert said(profile, "load") == [60, 60]


def test_a_route_of_cash_fares_is_listed_and_staying_aboard_a_loop_is_no_boarding(db):
    loop = [stop | {"continuing_boardings": 20 * (stop["boardings"] > 0)} for stop in route("Loop", [60, 0])]
    given(db, service_days=calendar(), route_loads=[*route("Cash", [150, 0], riders=0), *loop])
    listing, *_ = routes.busiest_routes(db, PRIVACY, DemandSettings())
    assert [row[:2] for row in texts(listing)] == [["Bus Cash", "150"], ["Bus Loop", "40"]]
