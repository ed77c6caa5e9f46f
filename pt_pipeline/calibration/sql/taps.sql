-- The taps made on a batch of vehicles.

with taps as (
    select vehicle_id, board_time as time, board_stop as stop_id from vehicle_rides where board_time is not null
    union all
    select vehicle_id, alight_time, alight_stop from vehicle_rides where alight_time is not null
)

select vehicles.code as vehicle, seconds(time)::float as time, ifnull(stops.code, -1) as stop
from taps
inner join vehicle_codes as vehicles using (vehicle_id)
left join stop_codes as stops using (stop_id)
-- A tap-off days later is a mistake, and would stretch the timeline that taps are laid on.
where seconds(time) between -86400 and 2 * 86400
