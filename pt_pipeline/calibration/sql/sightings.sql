-- The ids that the day's fares and fixes name, counted in one pass so that no later query reads them all again.

create or replace temp table sightings as
select 'afc' as source, mode, route_id, vehicle_id, count(*) as rows
from fares
group by mode, route_id, vehicle_id
union all
select 'gps' as source, null as mode, route_id, vehicle_id, count(*) as rows
from raw_gps
group by route_id, vehicle_id;

create or replace temp table stop_sightings as
select mode, route_id, stop_id, count(*) as rows
from (
    select mode, route_id, board_stop as stop_id from fares
    union all
    select mode, route_id, alight_stop as stop_id from fares
)
where stop_id is not null
group by mode, route_id, stop_id;

-- Filled as vehicles are followed along a stop order.
create or replace temp table followed_vehicles (vehicle_id varchar);
