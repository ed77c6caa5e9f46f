-- Set aside those of the close fare records that are not new rides: corrected since, or a second tap.
insert into set_aside
with records as (
    select
        *,
        board_time is null as is_exit,
        if(is_exit, alight_stop, board_stop) as stop_id,
        -- A gate has no vehicle, whatever an export puts in that column.
        case
            when is_gated(mode) then [mode, stop_id]
            when vehicle_id is not null then [mode, vehicle_id]
            else [mode, route_id, stop_id]
        end as reader
    from close_records
),

-- A card is in one place at a time, so a later delivery's record of that moment corrects an earlier one's.
-- But a time on the minute may have been rounded. Then two places are two rides unless they end alike, and
-- so are two ends if one ride was over within that minute.
superseded as (
    from records as old
    semi join records as new
        on new.rider_id = old.rider_id
        and new.time = old.time
        and new.is_in_repeated_hour = old.is_in_repeated_hour
        and new.is_exit = old.is_exit
        and new.delivery <> old.delivery
        and new.place > old.place
        and (
            microsecond(new.time) <> 0
            or (not new.is_exit and new.alight_time = old.alight_time and new.alight_stop = old.alight_stop)
            or (
                new.stop_id <> old.stop_id
                or new.vehicle_id <> old.vehicle_id
                or (new.route_id <> old.route_id and coalesce(new.vehicle_id, new.stop_id) is null)
                or (new.alight_stop <> old.alight_stop and least(new.alight_time, old.alight_time) = new.time)
            ) is not true
        )
),

-- A tap repeats the one before it at the same reader, unless a tap-off lies between or each has its own.
taps as (
    select
        *,
        row_number() over in_order as position,
        is_exit = lag(is_exit) over in_order
        and is_in_repeated_hour = lag(is_in_repeated_hour) over in_order
        and reader is not distinct from lag(reader) over in_order
        and time - lag(time) over in_order <= to_seconds(getvariable('repeat_tap_s'))
        and (
            is_exit
            or (lag(alight_time) over in_order <= time or lag(alight_stop) over in_order <> alight_stop)
                is not true
        ) as repeats_the_last
    from records anti join superseded using (delivery, row)
    window in_order as (
        partition by rider_id
        order by
            is_in_repeated_hour, time, is_exit, reader, alight_time, alight_stop,
            board_stop, route_id, vehicle_id, card_type, board_lat, board_lon, alight_lat, alight_lon, is_tap
    )
),

runs as (
    select *, count_if(repeats_the_last is not true) over (partition by rider_id order by position) as run
    from taps
)

select delivery, row, time, 'superseded' from superseded
union all
-- The first tap of a run stands, unless the fare system gave the tap-off to a later one.
select delivery, row, time, 'repeat_tap' from runs
qualify row_number() over (partition by rider_id, run order by alight_time is null, position) > 1
