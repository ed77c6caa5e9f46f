-- A range of riders' rides, each rider's in the order in which they were made.
select
    rider_id,
    coalesce(board_time, alight_time, tap_time) as start_time,
    board_time is null and alight_time is not null as starts_at_alighting,
    alight_time,
    list_position(getvariable('card_types'), card_type)::tinyint - 1 as card_type,
    list_position(getvariable('modes'), mode)::tinyint - 1 as mode,
    is_gated(calibrated_stages.mode) as is_gated,
    route_id,
    is_transfer is true as is_transfer,
    ifnull(origin.number, -1) as board_stop,
    ifnull(destination.number, -1) as alight_stop,
    list_position(getvariable('sources'), alight_source)::tinyint - 1 as alight_source,
    (100 * alight_confidence)::tinyint as alight_percent,
    distance_m
from calibrated_stages
left join stop_numbers as origin on origin.stop_id = calibrated_stages.board_stop
left join stop_numbers as destination on destination.stop_id = calibrated_stages.alight_stop
where rider_id between getvariable('first_rider')::ubigint and getvariable('last_rider')::ubigint
    and ifnull(traveller, 'holder') = 'holder'
order by
    rider_id,
    start_time,
    -- Of rides that start together the shorter comes first, and then any fixed order will do.
    -- Both go into four bytes, because a short key sorts a third faster.
    (least(greatest(minutes_between(start_time, alight_time), 0), 255)::uinteger << 24)
    | (
        hash(board_time, alight_time, card_type, mode, route_id, board_stop, alight_stop, distance_m) >> 40
    )::uinteger
