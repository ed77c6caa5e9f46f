-- Every stop that the network or a ride names. A platform takes from its station what it lacks.
create or replace temp table known_stops as
with ids as (
    select stop_id from stops
    union select stop_id from route_stops
    union select board_stop from calibrated_stages
    union select alight_stop from calibrated_stages
)

select
    ids.stop_id,
    coalesce(stops.name, station.name, ids.stop_id) as name,
    coalesce(stops.lat, station.lat) as lat,
    coalesce(stops.lon, station.lon) as lon,
    coalesce(stops.zone, station.zone) as listed_zone
from ids
left join stops using (stop_id)
left join stops as station on station.stop_id = stops.parent_station
where ids.stop_id is not null
