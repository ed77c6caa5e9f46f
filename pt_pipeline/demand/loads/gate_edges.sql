-- The cheapest way from station to station with no change: by one train, or on foot. Costs are in metres ridden.
with trains as (select origin, destination, length_m as cost from spans where is_gated),

served as (from stations where station in (select station from calls where is_gated) or station in (from gate_stations)),

near as (
    select here.station as origin, there.station as destination, metres_between(here.lat, here.lon, there.lat, there.lon) as metres
    from served as here
    inner join served as there
        on there.lat between here.lat - getvariable('walk_m') / 1e5 and here.lat + getvariable('walk_m') / 1e5
    where metres <= getvariable('walk_m')
),

designated as (
    select here.station as origin, there.station as destination, getvariable('walk_m') / 2 as metres
    from (select stop_id, unnest(transfers_to) as other from stops) as transfers
    inner join stop_numbers as here on here.stop_id = transfers.stop_id
    inner join stop_numbers as there on there.stop_id = other
    where origin in (select station from served) and destination in (select station from served)
),

edges as (
    select origin, destination, cost + getvariable('boarding_m') as cost, true as is_train from trains
    union all
    -- A walk counts a boarding too, so that a short ride is not walked.
    select origin, destination, round(metres * getvariable('walked_m')) + getvariable('boarding_m'), false
    from (from near union all from designated)
    where origin <> destination and exists (from trains)
)

select origin, destination, min(cost)::double as cost, arg_min(is_train, (cost, not is_train)) as is_train
from edges
group by origin, destination
order by origin, destination
