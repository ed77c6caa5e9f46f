"""Whose ride each fare is: the holder's, a companion's, or nobody's."""

import duckdb

from pt_pipeline.ingest.archive.editing import editing
from pt_pipeline.ingest.archive.key import project_key
from pt_pipeline.ingest.parse.cards import rider_ids
from pt_pipeline.ingest.parse.layouts import ADDED_COLUMNS
from pt_pipeline.orchestration.assets import raw
from pt_pipeline.store.partitions import Store
from pt_pipeline_tests.ingest.agency import RIDES, TAPS, ride, tap
from pt_pipeline_tests.ingest.test_fares import built

TIDES = "token_id,event_timestamp,fare_action,vehicle_id,amount,num_riders\n"


def travellers(agency):
    return dict(
        agency.rows("select traveller, sum(passengers) from raw_afc where not is_paired_exit group by all")
    )


def tides(card, time, action="Enter", vehicle="V1", amount=2, riders=1):
    return f"{card},2019-05-06 {time},{action},{vehicle},{amount},{riders}\n"


def test_every_fare_on_a_shared_number_counts_once_and_a_busy_courier_stays_a_rider(agency):
    cash = [ride(0, f"S{n} 08:{n:02}:{s}", vehicle=f"V{n % 3}") for n in range(9) for s in (10, 10, 15)]
    courier = [ride(1, f"S{n} {6 + n // 3}:{n % 3 * 20:02}:07", vehicle=f"V{n % 2}") for n in range(40)]
    family = [ride(2, f"A {hour}:0{n}:07") for hour in (10, 17) for n in range(6)]
    built(agency, RIDES, cash + courier + family, reversed(cash))
    assert travellers(agency) == {"shared_number": 27, "holder": 42, "companion": 10}
    assert agency.ledger() == {"kept": 79, "duplicate": 27}


def test_fares_with_no_card_are_boardings_whose_exits_are_not_paired_or_counted_again(agency):
    built(
        agency, TAPS, [tap("", "on", "A", "08:00"), tap("", "on", "A", "08:00"), tap("", "off", "B", "08:20")]
    )
    assert agency.rides() == ["A 08:00 > ? ?"] * 2
    assert agency.ledger() == {"kept": 2, "anonymous_exit": 1}


def test_a_companion_gets_the_second_exit(agency):
    taps = [
        ("on", "A", "08:00:10"),
        ("on", "A", "08:01:05"),
        ("off", "B", "08:20:10"),
        ("off", "B", "08:21:05"),
    ]
    built(agency, TAPS, [tap(1, *one, "bus", "V1") for one in taps])
    assert agency.rides() == ["A 08:00 > B 08:20", "A 08:01 > B 08:21"]
    assert travellers(agency) == {"holder": 1, "companion": 1}


def test_with_times_cut_to_the_hour_an_exit_ends_the_ride_of_its_mode(agency):
    rail = [tap(card, *one, "11:00", "rail") for card in (1, 2) for one in [("on", "B"), ("off", "C")]]
    built(agency, TAPS, [tap(1, "on", "A", "10:00"), tap(2, "on", "Z", "11:00"), *rail])
    assert agency.rides() == ["A 10:00 > ? ?", "B 11:00 > C 11:00", "B 11:00 > C 11:00", "Z 11:00 > ? ?"]


def test_two_stations_in_one_hour_are_told_apart_by_their_coordinates(agency):
    first, second, third = (f"1,metro,2019-05-06 10:00,40,{lon}\n" for lon in (116, 116.05, 116.1))
    built(agency, "card_id,mode,time,lat,lon\n", [first, second], [third])
    assert travellers(agency) == {"holder": 3}


def test_rides_of_one_card_on_two_vehicles_never_correct_each_other(agency):
    built(agency, RIDES, [ride(1, "A 08:00:07", "B 08:20")], [ride(1, "A 08:00:07", "B 08:20", vehicle="V2")])
    assert agency.ledger() == {"kept": 2}


def test_a_void_cancels_only_the_tap_that_it_plainly_belongs_to(agency):
    rows = [
        *(tides(1, "08:00:01"), tides(1, "08:00:40", "Void", amount=-2)),
        *(tides(2, "08:10:01"), tides(2, "08:10:05"), tides(2, "08:10:40", "Void")),  # charged twice
        *(tides(3, "08:20:01"), tides(3, "08:20:40", "Void", amount=50)),  # of a top-up
        *(tides(4, "08:30:01"), tides(4, "08:30:40", "Void", "V2"), tides(4, "09:30:00", "Void")),
        *(
            tides(5, "08:40:01"),
            tides(5, "08:40:41"),
            tides(5, "08:41:01", "Void"),
            tides(5, "08:41:09", "Void"),
        ),
    ]
    built(agency, TIDES, rows)
    assert agency.rides() == ["? 08:10 > ? ?", "? 08:20 > ? ?", "? 08:30 > ? ?"]
    assert agency.ledger() == {"kept": 3, "voided": 4, "filtered": 7}


def test_a_transaction_carries_its_number_of_riders(agency):
    built(agency, TIDES, [tides(card, "08:00", riders=riders) for card, riders in enumerate([0, 3, ""])])
    assert agency.rows("select passengers from raw_afc order by all") == [(1,), (3,)]
    assert agency.ledger() == {"kept": 2, "no_passengers": 1}


def test_an_operators_own_ids_are_kept_apart_even_after_its_files_have_gone(agency):
    agency.land("afc/south.csv", RIDES + ride(1, "A 08:00:07"))
    north = agency.land("afc/north/may.csv", RIDES + ride(1, "A 08:00:07"))
    agency.land("network/north/stops.csv", "stop_id,lat,lon\nA,1,1\n")
    token = agency.receive().token("afc")
    north.unlink()
    agency.configure('[[operators]]\nname = "n"\nfiles = "north/*"\nown_ids = ["card", "vehicle", "stop"]')
    agency.build(raw.raw_afc, raw.stops)
    ids = rider_ids(agency.db, project_key(agency.root), ["1", "n:1"], agency.settings.operators)
    assert agency.rows(
        "select rider_id, route_id, vehicle_id, board_stop from raw_afc order by vehicle_id"
    ) == [
        (ids[0], "7", "V1", "A"),
        (ids[1], "7", "n:V1", "n:A"),
    ]
    assert ids[0] != ids[1]
    assert agency.rows("select stop_id from stops") == [("n:A",)]
    assert agency.deliveries().token("afc") != token


def test_fixes_of_two_vehicles_with_one_number_both_stay_but_a_moved_track_corrects(agency):
    def track(vehicle, lat, step):
        return "".join(f"{vehicle},2019-05-06 08:0{n},{lat + n * step},116\n" for n in range(6))

    header = "vehicle_id,time,lat,lon\n"
    agency.land("gps/a.csv", header + track(1, 40, 0.003) + track(2, 40, 0.003))
    agency.receive()
    agency.land("gps/b.csv", header + track(1, 40.05, -0.002) + track(2, 40.005, 0.003))
    assert agency.build().rows("select count(*) from raw_gps group by vehicle_id order by vehicle_id") == [
        (12,),
        (6,),
    ]


def test_a_copy_without_the_newer_columns_is_read_redacted_and_superseded_beside_a_new_one(agency):
    card = "12345678901"
    rows = RIDES + ride(1, "A 08:00") + ride(2, f"{card} 09:00")
    agency.land("afc/old.csv", rows)
    [old] = agency.receive().listed()
    (agency.root / "landing/afc/old.csv").unlink()
    with editing(agency.db, Store(agency.root)) as archive:
        added = [name for name in ADDED_COLUMNS if name in duckdb.sql(archive.rows(old)).columns]
        archive.rewrite(old.but(redaction="open"), f"select * exclude ({', '.join(added)}) from archived")
    agency.land("afc/new.csv", RIDES + ride(1, "A 08:00") + ride(card, "B 10:00"))
    assert agency.build().rides() == ["A 08:00 > ? ?", "? 09:00 > ? ?", "B 10:00 > ? ?"]

    (agency.root / "landing/afc/new.csv").unlink()
    agency.configure('[[afc]]\ntimezone = "UTC"').land("afc/again.csv", RIDES + ride(1, "A 08:00"))
    assert agency.build().rides() == ["? 09:00 > ? ?", "B 10:00 > ? ?", "A 16:00 > ? ?"]
