from pt_pipeline.tables.raw import DELIVERIES, GPS_OUTCOMES, RAW_AFC, RAW_GPS, ROUTE_STOPS, ROW_LEDGER, STOPS

MADRID = {STOPS: [{"stop_id": "A", "lat": 40.4, "lon": -3.7}]}

CASES = {
    "deliveries.files_are_readable": {
        DELIVERIES: [{"source": "afc", "file": "a.csv", "error": "it is empty.", "is_landed": True}]
    },
    "deliveries.failed_files_were_sent_again": {DELIVERIES: [{"error": "it is empty.", "is_landed": False}]},
    "deliveries.read_with_present_settings": {DELIVERIES: [{"has_old_settings": True}]},
    "deliveries.cards_are_in_their_column": {DELIVERIES: [{"source": "afc", "cards_removed": 1}]},
    "raw_afc.has_a_time": {RAW_AFC: [{"board_stop": "A"}]},
    "raw_afc.card_types_are_known": {RAW_AFC: [{"card_type": "other"}]},
    "raw_afc.most_fares_have_a_rider": {RAW_AFC: [{"traveller": "no_card"}]},
    "route_stops.ids_name_one_route": {ROUTE_STOPS: [{"route_id": "1", "is_ambiguous": True}]},
    "raw_gps.lat_and_lon_not_swapped": {
        RAW_GPS: [{"lat": -3.7, "lon": 40.4}],
        GPS_OUTCOMES: [{"swapped_file": "a.csv"}],
        **MADRID,
    },
    "raw_gps.fixes_near_the_stops": {RAW_GPS: [{"vehicle_id": "1", "lat": 48.9, "lon": 2.3}], **MADRID},
    "route_stops.stops_are_listed": {ROUTE_STOPS: [{"stop_id": "B"}], **MADRID},
    "row_ledger.few_rows_unreadable": {
        ROW_LEDGER: [
            {"delivery": 1, "outcome": "kept", "rows": 90, "is_unreadable": False},
            {"delivery": 1, "outcome": "bad_time", "rows": 10, "is_unreadable": True},
        ]
    },
}
