-- The taps made on a batch of vehicles.

with taps as (
    select vehicle_id, route_id, board_time as time, board_stop as stop_id
    from vehicle_rides
    where board_time is not null
    union all
    select vehicle_id, route_id, alight_time as time, alight_stop as stop_id
    from vehicle_rides
    where alight_time is not null
)

select
    vehicles.code as vehicle,
    seconds(time)::float as time,
    ifnull(stops.code, -1) as stop,
    ifnull(routes.code, -1) as route
from taps
inner join vehicle_codes as vehicles using (vehicle_id)
left join stop_codes as stops using (stop_id)
left join route_codes as routes on routes.source = 'afc' and routes.route_id = taps.route_id
-- A tap-off days later is a mistake, and would stretch the timeline that taps are laid on.
where seconds(time) between -86400 and 2 * 86400
