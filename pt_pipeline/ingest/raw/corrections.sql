-- Set aside those of the close fare records that a later delivery corrects.
create temp view close_taps as
select
    *,
    board_time is null as is_exit,
    if(is_exit, alight_stop, board_stop) as stop_id,
    if(is_exit, alight_lat, board_lat) as lat,
    if(is_exit, alight_lon, board_lon) as lon,
    -- A gate has no vehicle, whatever an export puts in that column.
    if(is_gated(mode), null, vehicle_id) as vehicle
from close_records anti join set_aside using (delivery, row);

create temp macro is_elsewhere(a, b) as
    coalesce(a.stop_id <> b.stop_id, metres_between(a.lat, a.lon, b.lat, b.lon) > 200);

-- A card is in one place at a time, so a later delivery's record of that moment corrects an earlier one's,
-- unless it is on another vehicle. But a time on the minute may have been rounded. Then two places are two
-- rides unless they end alike, and so are two ends if one ride was over within that minute.
insert into set_aside
select old.delivery, old.row, old.time, 'superseded'
from close_taps as old
semi join close_taps as new
    on new.rider_id = old.rider_id
    and new.time = old.time
    and new.is_in_repeated_hour = old.is_in_repeated_hour
    and new.is_exit = old.is_exit
    and new.place > old.place
    and (new.vehicle <> old.vehicle) is not true
    and (
        microsecond(new.time) <> 0
        or (not new.is_exit and new.alight_time = old.alight_time and new.alight_stop = old.alight_stop)
        or (
            is_elsewhere(new, old)
            or new.vehicle_id <> old.vehicle_id
            or (new.route_id <> old.route_id and coalesce(new.vehicle_id, new.stop_id) is null)
            or (new.alight_stop <> old.alight_stop and least(new.alight_time, old.alight_time) = new.time)
        ) is not true
    );
