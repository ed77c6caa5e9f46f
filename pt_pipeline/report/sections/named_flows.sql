-- The largest flows. A square of the grid has no name of its own, so it takes that of its most central stop.
with largest as (
    select * from commuter_flows
    where kind = 'flow' and commuters >= getvariable('min_group_riders')
    order by commuters desc, home_zone, work_zone
    limit getvariable('flows_shown')
),

zones as (
    select home_zone as zone, home_lat as lat, home_lon as lon from largest
    union
    select work_zone, work_lat, work_lon from largest
),

central_stops as (
    select
        zones.zone,
        arg_min(coalesce(name, stop_id), (metres_between(zones.lat, zones.lon, stops.lat, stops.lon), stop_id))
            as name
    from zones cross join stops
    where zones.zone similar to 'square -?\d+,-?\d+' and stops.lat is not null
    group by zones.zone
),

names as (
    select zones.zone, coalesce(central_stops.name, stops.name, zones.zone) as name
    from zones
    left join central_stops using (zone)
    left join stops on stops.stop_id = zones.zone and zones.lat is null
)

select largest.*, home.name as home_name, work.name as work_name
from largest
inner join names as home on home.zone = home_zone
inner join names as work on work.zone = work_zone
order by commuters desc, home_zone, work_zone
