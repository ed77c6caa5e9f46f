-- Zones are made of stops, never of riders' own places, so that a zone's centre says nothing about anyone.
with in_polygons as (
    select stop_id, zone, zone_name, 'polygon' as source, lat as zone_lat, lon as zone_lon
    from stop_polygons inner join zones using (zone)
    union all
    select stop_id, zone, zone_name, 'polygon', zones.lat, zones.lon
    from known_stops inner join zones on zone = listed_zone
    where known_stops.lat is null and getvariable('use_stop_zones')
),

polygon_labels as (select zone from zones union select zone_name from zones),

given as (
    select
        *,
        case
            when not getvariable('use_stop_zones') then null
            when listed_zone in (from polygon_labels) then listed_zone || ' (outside)'
            else listed_zone
        end as zone
    from known_stops anti join in_polygons using (stop_id)
),

listed as (
    select
        stop_id,
        zone,
        zone as zone_name,
        'stop_list' as source,
        avg(lat::decimal(12, 9)) over (partition by zone) as zone_lat,
        avg(lon::decimal(12, 9)) over (partition by zone) as zone_lon
    from given
    where zone is not null
),

on_the_grid as (
    select
        *,
        getvariable('grid_m') / metres_between(0, 0, 1, 0) as height,
        (floor(lat / height) + 0.5) * height as zone_lat,
        height / cos(radians(zone_lat)) as width,
        (floor(lon / width) + 0.5) * width as zone_lon
    from given
    where zone is null and lat is not null
),

-- A square is named after its most central stop. A stop with no position is a zone of its own.
made_up as (
    select
        list(stop_id) as stop_ids,
        arg_min(stop_id, (metres_between(lat, lon, zone_lat, zone_lon), stop_id)) as central_stop,
        'Around ' || arg_min(name, (metres_between(lat, lon, zone_lat, zone_lon), stop_id)) as name,
        'grid' as source,
        zone_lat,
        zone_lon
    from on_the_grid
    group by zone_lat, zone_lon
    union all
    select [stop_id], stop_id, name, 'stop', null, null from given where zone is null and lat is null
),

named as (
    select
        *,
        name || case
            when count(*) over (partition by name) > 1 or name in (select zone from listed union from polygon_labels)
            then ' (stop ' || central_stop || ')'
            else ''
        end as zone
    from made_up
)

-- A stop that was named after its rider has a hash for its id. This table outlasts the rider, so it gives no position.
select
    * replace (round(zone_lat, 5) as zone_lat, round(zone_lon, 5) as zone_lon) rename (name as stop_name),
    if(stop_id similar to '#[0-9A-F]{8,16}', null, lat) as stop_lat,
    if(stop_lat is null, null, lon) as stop_lon
from known_stops inner join (
    from in_polygons
    union all
    from listed
    union all
    select unnest(stop_ids), zone, zone, source, zone_lat, zone_lon from named
) using (stop_id)
