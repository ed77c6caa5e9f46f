-- Zones are made of stops, never of riders' own places, so that a zone's centre says nothing about anyone.
with squares as (
    select
        stop_id,
        lat,
        lon,
        if(getvariable('use_stop_zones'), zone, null) as given_zone,
        getvariable('grid_m') / metres_between(0, 0, 1, 0) as height,
        floor(lat / height)::int as north,
        height / cos(radians((north + 0.5) * height)) as width,
        floor(lon / width)::int as east
    from stops
),

zones as (
    select
        stop_id,
        coalesce(given_zone, 'square ' || north || ',' || east) as zone,
        round(if(given_zone is null, (north + 0.5) * height, avg(lat) over (partition by given_zone)), 5) as lat,
        round(if(given_zone is null, (east + 0.5) * width, avg(lon) over (partition by given_zone)), 5) as lon
    from squares
),

-- A stop with neither a zone nor coordinates is a zone of its own.
pairs as (
    select
        method,
        coalesce(home.zone, home_stop) as from_zone,
        coalesce(work.zone, anchor_stop) as to_zone,
        max(home.lat) as from_lat,
        max(home.lon) as from_lon,
        max(work.lat) as to_lat,
        max(work.lon) as to_lon,
        count(*) as commuters,
        case
            when from_zone is null or to_zone is null then 'unlocated'
            when commuters < getvariable('min_group_riders') then 'suppressed'
            else 'flow'
        end as kind
    from rider_segments
    inner join indicators using (rider_id)
    left join zones as home on home.stop_id = home_stop
    left join zones as work on work.stop_id = anchor_stop
    where segment = 'commuter'
    group by method, from_zone, to_zone
)

select
    method,
    kind,
    from_zone as home_zone,
    from_lat as home_lat,
    from_lon as home_lon,
    to_zone as work_zone,
    to_lat as work_lat,
    to_lon as work_lon,
    commuters
from pairs
where kind = 'flow'

union all by name

select method, kind, sum(commuters) as commuters
from pairs
where kind <> 'flow'
group by method, kind
