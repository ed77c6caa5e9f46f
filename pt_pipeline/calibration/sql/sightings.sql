-- The ids that the day's fares and fixes name, counted in one pass so that no later query reads them all again.

create or replace temp table sightings as
select 'afc' as source, mode, route_id, vehicle_id, count(*) as rows
from fares
group by mode, route_id, vehicle_id
union all
select 'gps' as source, null as mode, route_id, vehicle_id, count(*) as rows
from fixes
group by route_id, vehicle_id;

create or replace temp view stop_sightings as select mode, route_id, stop_id, rows from stop_matches;

-- Filled as vehicles are followed along a stop order.
create or replace temp table followed_vehicles (vehicle_id varchar);
