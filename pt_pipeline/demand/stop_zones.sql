-- Zones are made of stops, never of riders' own places, so that a zone's centre says nothing about anyone.
with given as (
    select *, if(getvariable('use_stop_zones'), listed_zone, null) as zone from known_stops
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
            when count(*) over (partition by name) > 1
                or name in (select zone from listed union select zone_name from listed)
            then ' (stop ' || central_stop || ')'
            else ''
        end as zone
    from made_up
)

select * replace (round(zone_lat, 5) as zone_lat, round(zone_lon, 5) as zone_lon)
from (
    from listed
    union all
    select unnest(stop_ids), zone, zone, source, zone_lat, zone_lon from named
)
