-- Judge each further tap of a card at one reader: a repeat, which is set aside, or a companion's fare.
create temp table tap_runs as
with readings as (
    select
        *,
        case
            when is_gated(mode) then [mode, coalesce(stop_id, if(lat is null, route_id, null))]
            when vehicle is not null then [mode, vehicle]
            else [mode, route_id, stop_id]
        end as reader,
        struct_pack(stop_id, lat, lon) as spot
    from close_taps
),

-- A tap follows the one before it at the same reader, unless a tap-off lies between.
neighbours as (
    select
        *,
        row_number() over in_order as position,
        epoch(time - lag(time) over in_order) as seconds,
        rounding_s(time, lag(time) over in_order) as rounding,
        lag(spot) over in_order as last_spot,
        is_exit = lag(is_exit) over in_order
        and is_in_repeated_hour = lag(is_in_repeated_hour) over in_order
        and reader is not distinct from lag(reader) over in_order as is_at_same_reader,
        not is_exit and (lag(alight_time) over in_order <= time) is true as is_after_alighting,
        not is_exit and (lag(alight_stop) over in_order <> alight_stop) is true as ends_elsewhere
    from readings
    window in_order as (
        partition by rider_id
        order by
            is_in_repeated_hour, time, is_exit, reader, alight_time, alight_stop,
            board_stop, route_id, vehicle_id, card_type, board_lat, board_lon, alight_lat, alight_lon, is_tap
    )
),

-- A vehicle moves on between two taps, but not far: with coarse times, another place is another ride.
judged as (
    select
        *,
        is_at_same_reader and not is_after_alighting
        and (is_elsewhere(spot, last_spot) is not true or (vehicle is not null and rounding <= 60)) as follows,
        follows and seconds <= getvariable('repeat_tap_s') and not ends_elsewhere as repeats,
        follows and seconds <= getvariable('companion_s') and getvariable('companion_s') > 0
        and (vehicle, stop_id, lat, route_id) is distinct from (null, null, null, null)
        and (seconds > 0 or rounding <= 60) as accompanies
    from neighbours
),

runs as (
    select
        *,
        count_if(repeats is not true) over so_far as run,
        count_if((repeats or accompanies) is not true) over so_far as party
    from judged
    window so_far as (partition by rider_id order by position)
)

-- The first tap of a run stands, unless the fare system gave the tap-off to a later one. So does the holder's.
select
    delivery, row, time, rider_id, party, position, alight_time,
    row_number() over (partition by rider_id, run order by alight_time is null, position) > 1 as is_repeat
from runs;

insert into set_aside select delivery, row, time, 'repeat_tap' from tap_runs where is_repeat;

create temp table companions as
select
    delivery, row,
    row_number() over (partition by rider_id, party order by alight_time is null, position) - 1 as companion
from tap_runs
where not is_repeat
qualify companion > 0;
