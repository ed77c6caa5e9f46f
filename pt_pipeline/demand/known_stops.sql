-- Every stop that the network or a ride names. A platform takes from its station what it lacks.
create or replace temp table known_stops as
with in_use as (
    select board_stop as stop_id from calibrated_stages union select alight_stop from calibrated_stages
),

ids as (
    select stop_id from stops union select stop_id from route_stops union from in_use
)

select
    ids.stop_id,
    coalesce(stops.name, station.name, ids.stop_id) as name,
    coalesce(stops.lat, station.lat) as lat,
    coalesce(stops.lon, station.lon) as lon,
    coalesce(stops.zone, station.zone) as listed_zone,
    (ids.stop_id in (from in_use)) is true as is_in_use
from ids
left join stops using (stop_id)
left join stops as station on station.stop_id = stops.parent_station
where ids.stop_id is not null
