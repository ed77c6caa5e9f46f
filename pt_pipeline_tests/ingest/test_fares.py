import shutil
import tempfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pt_pipeline.calibration.day import calibrate_day
from pt_pipeline.chains.linking import link_stages
from pt_pipeline.database import connect
from pt_pipeline.ingest.formats import delimited
from pt_pipeline.orchestration.assets import raw
from pt_pipeline.tables.calibration import CALIBRATED_STAGES
from pt_pipeline.tables.raw import RAW_GPS, ROUTE_PATTERNS, ROUTE_STOPS, STOPS
from pt_pipeline_tests.ingest.agency import RIDES, TAPS, Agency, ride, tap
from pt_pipeline_tests.support import DAY, keep, load


def built(agency, header, *deliveries):
    for number, lines in enumerate(deliveries):
        agency.land(f"afc/{number}.csv", header + "".join(lines))
        agency.receive()
    return agency.build()


def test_an_entry_pairs_with_the_exit_that_follows_it_and_other_taps_stay(agency):
    taps = [("off", "Z", "06:00"), ("on", "A", "07:00"), ("on", "B", "08:00"), ("off", "C", "08:30")]
    taps += [("on", "D", "12:00"), ("off", "E", "16:01")]
    built(agency, TAPS, [tap(1, *one) for one in reversed(taps)])
    assert agency.rides() == [
        "? ? > Z 06:00",
        "A 07:00 > ? ?",
        "B 08:00 > C 08:30",
        "D 12:00 > ? ?",
        "? ? > E 16:01",
    ]
    assert agency.ledger() == {"kept": 6}


def test_a_ride_across_the_start_of_a_day_belongs_to_the_day_that_it_began(agency):
    built(agency, TAPS, [tap(1, "on", "A", "02:50")], [tap(1, "off", "B", "03:10")])
    assert agency.rides() == ["A 02:50 > B 03:10"]
    assert agency.rows("select service_date, is_paired_exit from raw_afc order by all") == [
        (date(2019, 5, 5), False),
        (date(2019, 5, 6), True),
    ]


def test_taps_on_vehicles_pair_only_on_one_vehicle_and_apart_from_gates(agency):
    gates = [tap(1, "on", "A", "08:00"), tap(1, "off", "B", "08:21")]
    buses = [
        ("on", "C", "08:20", "V1"),
        ("off", "D", "08:40", "V1"),
        ("on", "E", "09:00", "V2"),
        ("off", "F", "09:30", "V3"),
    ]
    built(agency, TAPS, gates + [tap(1, event, stop, time, "bus", bus) for event, stop, time, bus in buses])
    assert agency.rides() == ["A 08:00 > B 08:21", "C 08:20 > D 08:40", "E 09:00 > ? ?", "? ? > F 09:30"]


def test_taps_in_the_same_minute_are_put_in_the_order_that_makes_rides(agency):
    taps = [("on", "A", "08:00"), ("off", "B", "08:20"), ("on", "B", "08:20"), ("off", "C", "08:40")]
    taps += [("on", "D", "12:00"), ("off", "D", "12:00")]
    built(agency, TAPS, [tap(1, *one) for one in taps])
    assert agency.rides() == ["A 08:00 > B 08:20", "B 08:20 > C 08:40", "D 12:00 > D 12:00"]


def test_a_second_tap_at_the_same_gate_is_not_a_new_ride(agency):
    taps = [
        ("on", "A", "08:00:55"),
        ("on", "A", "08:01:02"),
        ("off", "B", "08:20:58"),
        ("off", "B", "08:21:01"),
    ]
    built(agency, TAPS, [tap(1, *one) for one in taps])
    assert agency.rides() == ["A 08:00 > B 08:20"]
    assert agency.ledger() == {"kept": 2, "repeat_tap": 2}


def test_of_two_taps_on_a_bus_the_one_with_the_tap_off_stands(agency):
    built(agency, RIDES, [ride(1, "A 08:00:01"), ride(1, "A 08:00:05", "B 08:20"), ride(2, "A 08:00:05")])
    assert agency.rides() == ["A 08:00 > ? ?", "A 08:00 > B 08:20"]


def test_a_repeat_across_the_start_of_a_day_is_seen(agency):
    assert built(agency, RIDES, [ride(1, "A 02:59:58")], [ride(1, "A 03:00:03")]).rides() == ["A 02:59 > ? ?"]


DISTINCT = {
    "there and back in a minute": [
        ride(1, "A 08:00", "B 08:01", "metro"),
        ride(1, "B 08:00", "A 08:01", "metro"),
    ],
    "two buses in a minute": [ride(1, "A 08:00"), ride(1, "A 08:00", vehicle="V2")],
    "off and on again": [ride(1, "A 08:00", "A 08:00"), ride(1, "A 08:00", "B 08:20")],
    "the next minute": [ride(1, "A 08:00"), ride(1, "A 08:01")],
}


@pytest.mark.parametrize("rides", DISTINCT.values(), ids=DISTINCT)
def test_distinct_rides_stay_apart_even_in_two_files(agency, rides):
    assert built(agency, RIDES, rides[:1], rides[1:]).ledger() == {"kept": 2}


def test_the_newest_delivery_of_a_record_wins(agency):
    first = [
        ride(1, "A 08:00"),
        ride(2, "X 09:00:07", "B 09:20"),
        ride(3, "X 10:00", "B 10:20"),
        ride(4, "A 11:00"),
    ]
    second = [ride(1, "A 08:00", "B 08:20"), ride(2, "A 09:00:07"), ride(3, "A 10:00", "B 10:20"), first[3]]
    built(agency, RIDES, first, second)
    assert agency.rides() == ["A 08:00 > B 08:20", "A 09:00 > ? ?", "A 10:00 > B 10:20", "A 11:00 > ? ?"]
    assert agency.rows("select file, outcome, rows from row_ledger order by all") == [
        ("0.csv", "kept", 1),
        ("0.csv", "superseded", 3),
        ("1.csv", "duplicate", 1),
        ("1.csv", "kept", 3),
    ]


def test_rides_stay_when_the_clocks_go_back(agency):
    agency.configure('timezone = "America/New_York"')
    night = {"day": "2019-11-03"}
    rides = [
        ride(1, "A 01:30-04:00", **night),
        ride(1, "A 01:30-05:00", **night),
        ride(2, "B 01:50", "C 01:10", **night),
    ]
    agency.land("afc/rides.csv", RIDES + "".join(rides))
    built(
        agency, TAPS, [tap(3, "on", "D", "01:55-04:00", **night), tap(3, "off", "E", "01:15-05:00", **night)]
    )
    assert agency.rides() == ["A 01:30 > ? ?", "A 01:30 > ? ?", "B 01:50 > C 01:10", "D 01:55 > E 01:15"]


def test_a_large_file_with_its_days_shuffled_is_stored_by_day(agency, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", 30_000)
    built(agency, RIDES, [ride(card, "A 08:00", day=f"2019-05-0{1 + card % 4}") for card in range(2000)], [])
    assert agency.rows("select count(*) from raw_afc group by service_date") == [(500,)] * 4
    assert len(agency.deliveries().listed()[0].row_files) == 4


def test_a_fix_counts_once_and_its_newest_position_wins(agency):
    header = "vehicle_id,time,lat,lon\n"
    agency.land(
        "gps/a.csv",
        header + "1,2019-05-06 08:00,1,1\n" * 2 + "2,2019-05-06 08:00,2,2\n2,2019-05-06 08:01,0,0\n",
    )
    agency.receive()
    agency.land("gps/b.csv", header + "2,2019-05-06 08:00,3,3\n")
    assert agency.build().rows("select vehicle_id, lat from raw_gps order by all") == [("1", 1), ("2", 3)]
    assert agency.ledger() == {"kept": 2, "duplicate": 1, "superseded": 1, "missing_position": 1}


def plainly_paired(taps):
    rides = []
    for card in {card for card, _ in taps}:
        last = None
        for second, (event, stop) in sorted(
            (second, it) for (own, second), it in taps.items() if own == card
        ):
            is_repeat = last and last[1:] == (event, stop) and second - last[0] <= 30
            last = (second, event, stop)
            if is_repeat:
                continue
            is_open = rides and rides[-1][0] == card and rides[-1][2] is None
            if event == "off" and is_open and second - rides[-1][1] <= 240 * 60:
                rides[-1] = (*rides[-1][:2], second)
            else:
                rides.append((card, second, None) if event == "on" else (card, None, second))
    return sorted((ride[1:] for ride in rides), key=repr)


SECONDS = st.sampled_from([0, 10_780, 10_800, 11_400, 25_190, 30_000]).flatmap(
    lambda at: st.integers(at, at + 40)
)
MOMENTS = st.tuples(st.integers(1, 2), SECONDS.filter(lambda second: second % 60))


@settings(max_examples=10)
@given(
    taps=st.dictionaries(
        MOMENTS, st.tuples(st.sampled_from(["on", "off"]), st.sampled_from("AB")), min_size=8
    ),
    random=st.randoms(),
)
def test_however_rows_are_cut_repeated_or_shuffled_the_rides_and_chains_are_the_same(taps, random):
    lines = [
        tap(card, event, stop, f"{second // 3600}:{second // 60 % 60:02}:{second % 60:02}")
        for (card, second), (event, stop) in taps.items()
    ]
    in_one_file = TAPS + "".join(lines)
    lines += random.choices(lines, k=random.randint(0, 10))
    random.shuffle(lines)
    first, second = sorted(random.randint(0, len(lines)) for _ in range(2))
    with tempfile.TemporaryDirectory() as root:
        agency = Agency(
            root, "[ingest]\ncompanion_s = 0\nmax_clashes = 999"
        )  # the oracle knows one person a card
        for name, part in enumerate([lines[:first], lines[first:second], lines[second:]]):
            agency.land(f"afc/{name}.csv", TAPS + "".join(part))
        agency.build(raw.raw_afc, raw.row_ledger)
        rides = agency.rows(
            "select epoch(board_time::time)::int, epoch(alight_time::time)::int "
            "from raw_afc where not is_paired_exit"
        )
        assert sorted(rides, key=repr) == plainly_paired(taps)
        assert sum(agency.ledger().values()) == len(lines)
        assert agency.ledger().get("duplicate", 0) == len(lines) - len(taps)
        assert [(agency.ledger()["kept"],)] == agency.rows("select count(*) from raw_afc")

        chains = chains_of(agency)
        shutil.rmtree(agency.root / "landing")
        shutil.rmtree(agency.root / "store/v1")
        agency.land("afc/all.csv", in_one_file)
        assert chains == chains_of(agency.build(raw.raw_afc))


def chains_of(agency):
    with connect() as db:
        for table in (RAW_GPS, STOPS, ROUTE_STOPS, ROUTE_PATTERNS):
            load(db, table)
        db.register("raw_afc", agency.db.table("raw_afc").to_arrow_table())
        keep(db, CALIBRATED_STAGES, calibrate_day(db, DAY, agency.settings.calibration).calibrated_stages)
        chains, _ = link_stages(db, DAY, agency.settings.chains)
        return sorted(db.sql(chains.query).fetchall(), key=repr)


def test_a_tides_tap_on_a_trip_was_made_on_board_and_a_full_fare_is_an_adults(agency):
    header = "token_id,event_timestamp,fare_action,trip_id_performed,pattern_id,rider_category\n"
    ends = ["t1,,Regular", ",p1,Full fare", ",,Standard", ",,Veteran"]
    rows = "".join(f"1,2019-05-06 08:00,Enter,{end}\n" for end in ends)
    assert agency.read("afc/fare_transactions.csv", header + rows, "mode, card_type") == [
        ("bus", "adult"),
        ("bus", "adult"),
        ("metro", "adult"),
        ("metro", "other"),
    ]
