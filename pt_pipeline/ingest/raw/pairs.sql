-- Taps, with each tap-off copied to the tap-on just before it. Gates and vehicles are paired apart, because a
-- bus's clock can put its tap before the station exit that came first. So are a holder and each companion.
create temp macro make_a_ride(earlier, later, is_at_gate) as (
    not earlier.is_exit
    and later.is_exit
    and later.time - earlier.time <= to_minutes(getvariable('max_ride_min'))
    and (
        is_at_gate or coalesce(earlier.vehicle_id = later.vehicle_id, earlier.route_id = later.route_id, true)
    )
) is true;

create temp view paired_taps as
with taps as not materialized (
    select *, board_time is null as is_exit, is_gated(mode) as is_at_gate from fares where needs_pairing
),

-- Where a tap-off and a tap-on share a time, the tap-off ends an earlier ride if there is one of its mode
-- to end. Otherwise it ends the ride that has just begun.
tied as (
    select rider_id, time, min(mode) filter (board_time is null) as exit_mode from close_records where is_tap
    group by rider_id, time
    having count(board_time) > 0 and count(alight_time) > 0
),

taps_of_tied_riders as (
    select *, lag(board_time) over in_order as last_entry, lag(mode) over in_order as last_mode,
        bool_or(not is_exit) over (partition by rider_id, time, mode) as has_own_entry
    from taps semi join tied using (rider_id)
    window in_order as (partition by rider_id, is_at_gate, companion order by time, is_exit desc, alight_stop)
),

instant_exits as (
    select delivery, row, true as follows_its_entry
    from taps_of_tied_riders semi join tied using (rider_id, time)
    where is_exit and (
        (time - last_entry <= to_minutes(getvariable('max_ride_min'))) is not true
        or (has_own_entry and last_mode <> mode)
    )
),

sequenced as (
    select
        taps.*,
        struct_pack(is_exit, time, vehicle_id, route_id) as this,
        lag(struct_pack(is_exit, time, vehicle_id, route_id)) over in_order as last,
        lead(struct_pack(is_exit, time, vehicle_id, route_id, alight_stop, alight_lat, alight_lon))
            over in_order as next
    from taps left join instant_exits using (delivery, row) left join tied using (rider_id, time)
    window in_order as (
        partition by rider_id, is_at_gate, companion
        order by
            date_trunc('hour', time), is_in_repeated_hour, time,
            case when not is_exit then 1 when follows_its_entry then 2 else 0 end,
            -- Of entries that share a time, the one of the exit's mode goes last, next to that exit.
            mode = exit_mode,
            hash(board_stop, alight_stop, vehicle_id, route_id)
    )
),

paired as (
    select *, make_a_ride(this, next, is_at_gate) as has_exit from sequenced
)

select
    time, rider_id, card_type, mode, route_id, vehicle_id, board_time, board_stop, board_lat, board_lon,
    trip_id, passengers, traveller, is_transfer,
    if(has_exit, next.time, alight_time) as alight_time,
    if(has_exit, next.alight_stop, alight_stop) as alight_stop,
    if(has_exit, next.alight_lat, alight_lat) as alight_lat,
    if(has_exit, next.alight_lon, alight_lon) as alight_lon,
    make_a_ride(last, this, is_at_gate) as is_paired_exit
from paired
