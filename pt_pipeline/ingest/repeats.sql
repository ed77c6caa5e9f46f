-- The fare records that are not new rides: sent twice, corrected since, or a second tap.
create temp table repeats as
with records as (
    select
        *,
        board_time is null as is_exit,
        if(is_exit, alight_stop, board_stop) as stop_id,
        -- A gate has no vehicle, whatever an export puts in that column.
        if(is_gated(mode) or vehicle_id is null, coalesce(stop_id, ''), '') as reader_stop,
        if(is_gated(mode), '', coalesce(vehicle_id, route_id, '')) as reader_vehicle,
        struct_pack(
            is_tap, card_type, mode, route_id, vehicle_id, board_stop, board_lat, board_lon,
            alight_time, alight_stop, alight_lat, alight_lon
        ) as particulars
    from crowded
),

-- Of identical records, the newest stands.
copies as (
    select *, row_number() over (
        partition by rider_id, time, is_in_repeated_hour, is_exit, particulars order by delivery desc, row
    ) > 1 as is_copy
    from records
),

originals as (
    from copies where not is_copy
),

-- A card is in one place at a time, so a later delivery's record of that moment corrects an earlier one's.
-- But a time on the minute may have been rounded, and then two places are two rides, unless they end alike.
superseded as (
    select earlier.delivery, earlier.row
    from originals as earlier
    semi join originals as later
        on (later.rider_id, later.time, later.is_in_repeated_hour, later.is_exit)
            = (earlier.rider_id, earlier.time, earlier.is_in_repeated_hour, earlier.is_exit)
        and later.delivery > earlier.delivery
        and (
            microsecond(later.time) <> 0
            or (not later.is_exit and later.alight_time = earlier.alight_time and later.alight_stop = earlier.alight_stop)
            or not coalesce(
                later.stop_id <> earlier.stop_id
                or later.vehicle_id <> earlier.vehicle_id
                or (later.route_id <> earlier.route_id and coalesce(later.vehicle_id, earlier.vehicle_id, later.stop_id) is null)
                or (not later.is_exit and least(later.alight_time, earlier.alight_time) = later.time and later.alight_stop <> earlier.alight_stop),
                false
            )
        )
),

-- A tap repeats the one before it at the same reader, unless a tap-off lies between or each has its own.
taps as (
    select *, coalesce(
        (is_exit, mode, reader_stop, reader_vehicle, is_in_repeated_hour)
            = lag((is_exit, mode, reader_stop, reader_vehicle, is_in_repeated_hour)) over in_order
        and time - lag(time) over in_order <= to_seconds(getvariable('repeat_tap_s'))
        and (is_exit or not coalesce(
            lag(alight_time) over in_order <= time or lag(alight_stop) over in_order <> alight_stop, false
        )),
        false
    ) as repeats_the_last,
    row_number() over in_order as position
    from originals anti join superseded using (delivery, row)
    window in_order as (
        partition by rider_id
        order by is_in_repeated_hour, time, is_exit, mode, reader_stop, reader_vehicle, alight_time, particulars
    )
),

runs as (
    select *, count_if(not repeats_the_last) over (partition by rider_id order by position) as run from taps
)

select delivery, row, time, 'duplicate' as outcome from copies where is_copy
union all
select delivery, row, time, 'superseded' from originals semi join superseded using (delivery, row)
union all
-- The first tap of a run stands, unless the fare system gave the tap-off to a later one.
select delivery, row, time, 'repeat_tap' from runs
qualify row_number() over (partition by rider_id, run order by alight_time is null, position) > 1
