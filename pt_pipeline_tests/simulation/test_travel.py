from datetime import date

import pytest

from pt_pipeline.database import scalar
from pt_pipeline.simulation import Scenario
from pt_pipeline.simulation.population import KINDS
from pt_pipeline_tests.simulation.cities import simulated, values


@pytest.fixture(scope="module")
def fortnight(tmp_path_factory):
    with simulated(tmp_path_factory.mktemp("fortnight"), Scenario(riders=3000, days=14, gps=False)) as db:
        yield db


@pytest.fixture(scope="module")
def districts(tmp_path_factory):
    scenario = Scenario(riders=20_000, days=2, start=date(2019, 5, 6), gps=False, seed=1)
    with simulated(tmp_path_factory.mktemp("districts"), scenario) as db:
        yield db


@pytest.mark.parametrize("name", ["fortnight", "districts"])
def test_a_rider_is_never_in_two_places_and_has_time_to_get_between_them(name, request):
    [(shortest_s, fastest_m_s, fastest_transfer_m_s, longest_transfer_m)] = (
        request.getfixturevalue(name)
        .sql("""
            with placed as (
                select stage, rider_id, board_time, alight_time, a.lat, a.lon, b.lat as lat2, b.lon as lon2
                from rides join stops a on board_stop = a.stop_id join stops b on alight_stop = b.stop_id
            ), gaps as (
                select stage, epoch(alight_time - board_time) as ride_s,
                       epoch(board_time - lag(alight_time) over rider) as gap_s,
                       metres_between(lat, lon, lag(lat2) over rider, lag(lon2) over rider) as gap_m
                from placed window rider as (partition by rider_id order by board_time)
            )
            select least(min(ride_s), min(gap_s)), max(gap_m / gap_s),
                   max(gap_m / gap_s) filter (stage > 1), max(gap_m) filter (stage > 1)
            from gaps
        """)
        .fetchall()
    )
    assert shortest_s > 0
    assert fastest_m_s < 6
    assert fastest_transfer_m_s < 1.3
    assert longest_transfer_m < 540


def test_riders_get_on_and_off_while_their_bus_is_at_the_stop(city):
    for end in ["board", "alight"]:
        phantoms = f"""
            select count(*) from rides anti join visits
                on rides.vehicle_id = visits.vehicle_id and rides.route_id = visits.route_id
                and rides.direction = visits.direction and {end}_stop = stop_id
                and {end}_time between arrival_time and departure_time
            where mode = 'bus'
        """
        assert scalar(city, phantoms) == 0


def test_distance_follows_the_street(city):
    [(least, median)] = city.sql("""
        select min(detour), median(detour) from (
            select (distance_m + 10) / metres_between(a.lat, a.lon, b.lat, b.lon) as detour
            from rides join stops a on board_stop = a.stop_id join stops b on alight_stop = b.stop_id
            where mode = 'bus'
        )
    """).fetchall()
    assert least >= 1
    assert 1.05 < median < 1.5


def test_chains_and_stages_are_numbered_in_the_order_taken(city):
    steps = city.sql("""
        select distinct chain - lag(chain, 1, 0) over day, if(stage = 1, 0, stage - lag(stage) over day)
        from rides window day as (partition by rider_id, service_date order by board_time)
    """).fetchall()
    assert set(steps) == {(1, 0), (0, 1)}


def test_journeys_have_every_kind_of_transfer(city):
    modes = "select string_agg(mode, '>' order by stage) from rides group by rider_id, service_date, chain"
    assert values(city, modes) == {"bus", "metro", "bus>bus", "bus>metro", "metro>bus", "bus>metro>bus"}


def test_rides_cross_midnight_but_stay_within_their_service_day(fortnight):
    [(first_h, last_h)] = fortnight.sql("""
        select min(minutes_between(service_date::timestamp, board_time)) / 60,
               max(minutes_between(service_date::timestamp, alight_time)) / 60
        from rides
    """).fetchall()
    assert 4.5 < first_h < 5.5
    assert 24 < last_h < 27


def test_every_kind_and_card_type_travels(fortnight):
    assert values(fortnight, "select kind from riders semi join rides using (rider_id)") == {
        kind.name for kind in KINDS
    }
    assert values(fortnight, "select card_type from afc") == {"adult", "student", "senior", "staff", "other"}


def test_the_label_marks_kinds_that_ride_to_work_on_two_days_a_week(fortnight):
    kinds = fortnight.sql("""
        select is_commuter, count(distinct (rider_id, service_date)) filter (purpose = 'anchor')
                            / count(distinct rider_id)
        from riders left join (from rides where service_date between '2019-05-06' and '2019-05-12')
            using (rider_id)
        where kind not in ('student', 'park_retiree', 'senior_park')
        group by kind, is_commuter
    """).fetchall()
    assert all(is_commuter == (days >= 2) for is_commuter, days in kinds)


def test_office_workers_keep_holidays_and_make_up_days_while_retirees_do_not(fortnight):
    def out_on(day, kind):
        return scalar(
            fortnight,
            """
            with out as (select rider_id from rides where service_date = ? and purpose = 'anchor')
            select avg((rider_id in (from out))::int)
            from riders where kind = ?
            """,
            date(2019, 5, day),
            kind,
        )

    holiday, make_up_sunday, monday, saturday = 2, 5, 6, 11
    assert max(out_on(holiday, "regular"), out_on(saturday, "regular")) < 0.1
    assert min(out_on(make_up_sunday, "regular"), out_on(monday, "regular")) > 0.75
    assert out_on(holiday, "park_retiree") > 0.6


def test_night_workers_come_home_the_morning_after(fortnight):
    rides_home = """
        with night as (from rides join riders using (rider_id) where kind = 'night' and stage = 1),
        mornings as (
            select (rider_id, service_date - 1) from night where purpose = 'home' and hour(board_time) < 10
        )
        select avg(((rider_id, service_date) in (from mornings))::int)
        from night where purpose = 'anchor' and service_date < '2019-05-14'
    """
    assert scalar(fortnight, rides_home) == pytest.approx(0.94, abs=0.04)  # the others get a lift
