-- A range of riders' rides, each rider's in the order in which they were made.
select
    rider_id,
    coalesce(board_time, alight_time, tap_time) as start_time,
    board_time is null and alight_time is not null as starts_at_alighting,
    alight_time,
    card_type,
    mode,
    is_gated(mode) as is_gated,
    route_id,
    board_stop,
    alight_stop,
    distance_m
from calibrated_stages
where rider_id between getvariable('first_rider')::ubigint and getvariable('last_rider')::ubigint
order by
    rider_id,
    start_time,
    alight_time,
    -- Any fixed order will do for rides with the same times, and a short key sorts much faster.
    (hash(board_time, card_type, mode, route_id, board_stop, alight_stop, distance_m) >> 32)::uinteger
