-- An unknown end belongs to a ride: its line, and the stop at which the rest of the journey meets it.
with chains as (
    select distinct on (rider_id, depart_time) rider_id, service_date, depart_time, arrive_time, stages
    from completed_chains
    where is_in_range(rider_id) and (origin_stop is null or destination_stop is null)
    order by rider_id, depart_time, stages, arrive_time
)

select
    rider_id,
    depart_time,
    arg_min({line: line_of(mode, route_id), stop_id: alight_stop}, stage) as origin_ride,
    arg_max({line: line_of(mode, route_id), stop_id: board_stop}, stage) as destination_ride
from rides_of('chains')
group by rider_id, depart_time
