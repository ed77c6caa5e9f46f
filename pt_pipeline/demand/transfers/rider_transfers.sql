-- A transfer is made where the next ride is boarded or, if that is unknown, where the last was left.
with journeys as (
    select rider_id, service_date, day_type, depart_time, arrive_time, stages
    from completed_chains inner join complete_days using (service_date)
    where is_in_range(rider_id) and stages > 1
)

select
    rider_id,
    day_type,
    ifnull(board_stop, previous_stop) as stop_id,
    previous_mode as from_mode,
    previous_route as from_route,
    mode as to_mode,
    route_id as to_route,
    count(*)::integer as transfers,
    count(wait_minutes)::integer as timed,
    sum(greatest(round(60 * wait_minutes), 0)::integer)::integer as wait_seconds
from rides_of(journeys)
where stage > 1
group by rider_id, day_type, stop_id, from_mode, from_route, to_mode, to_route
