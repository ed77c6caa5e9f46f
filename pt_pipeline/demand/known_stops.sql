-- Every stop that the network or a ride names. A platform takes from its station what it lacks.
create or replace temp table known_stops as
with in_use as (
    select board_stop as stop_id from calibrated_stages union select alight_stop from calibrated_stages
),

ids as (
    select stop_id from stops union select stop_id from route_stops union from in_use
),

-- With no stop list to place them, stops are where their taps were. One called `@39.950,116.350` says so itself.
tapped as (
    select stop_id, avg(lat::decimal(9, 6)) as lat, avg(lon::decimal(9, 6)) as lon
    from (
        select board_stop as stop_id, board_lat as lat, board_lon as lon from raw_afc
        union all
        select alight_stop, alight_lat, alight_lon from raw_afc
        union all
        select stop_id, split_part(stop_id[2:], ',', 1)::double, split_part(stop_id, ',', 2)::double
        from in_use
        where regexp_full_match(stop_id, '@-?[0-8]?\d\.\d{3},-?(1[0-7]|\d)?\d\.\d{3}')
    )
    where lat is not null and not exists (from stops where lat is not null)
    group by stop_id
)

select
    ids.stop_id,
    coalesce(stops.name, station.name, ids.stop_id) as name,
    coalesce(stops.lat, station.lat, tapped.lat) as lat,
    coalesce(stops.lon, station.lon, tapped.lon) as lon,
    coalesce(stops.zone, station.zone) as listed_zone,
    (ids.stop_id in (from in_use)) is true as is_in_use
from ids
left join stops using (stop_id)
left join tapped using (stop_id)
left join stops as station on station.stop_id = stops.parent_station
where ids.stop_id is not null
