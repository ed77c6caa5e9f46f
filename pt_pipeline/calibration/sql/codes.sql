-- Numbers the day's stops, routes and vehicles, and lays the network's patterns end to end.

create or replace temp macro seconds(time) as (epoch_us(time) - epoch_us(getvariable('day'))) / 1e6;
create or replace temp macro clock_time(seconds) as
    make_timestamp(epoch_us(getvariable('day')) + round(seconds * 1e6)::bigint);
create or replace temp macro shortest_turn(degrees) as
    case when abs(degrees) > 180 then degrees - 360 * sign(degrees) else degrees end;
create or replace temp macro metres_north(lat) as
    (getvariable('metres_per_degree') * (lat - getvariable('centre').lat))::float;
create or replace temp macro metres_east(lat, lon) as
    (getvariable('metres_per_degree') * cos(radians(lat)) * shortest_turn(lon - getvariable('centre').lon))::float;

set variable centre = (select {lat: quantile_disc(lat, 0.5), lon: quantile_disc(lon, 0.5)} from placed_stops);

create or replace temp table stop_codes as
with stop_ids as (
    select stop_id from placed_stops
    union select parent_station from placed_stops
    union select stop_id from stop_sightings
)
select
    stop_id,
    (row_number() over (order by stop_id) - 1)::integer as code,
    parent_station,
    dense_rank() over (order by name_key(ifnull(name, stop_id)))::integer as name_code,
    lat,
    lon,
    metres_east(lat, lon) as x,
    metres_north(lat) as y
from stop_ids
left join placed_stops using (stop_id)
where stop_id is not null;

create or replace temp table direction_codes as
select direction, (row_number() over (order by direction) - 1)::integer as code
from (select distinct direction from running_route_stops where direction is not null);

create or replace temp table vehicle_codes as
select vehicle_id, (row_number() over (order by vehicle_id) - 1)::integer as code
from (select distinct vehicle_id from sightings where vehicle_id is not null);

create or replace temp table route_codes as
select source, route_id, (row_number() over (order by source, route_id) - 1)::integer as code
from (select distinct source, route_id from sightings where route_id is not null);

-- A loop is laid out three times, so that a ride can run past its terminus in either direction.
create or replace temp table slots as
with located as (
    select
        route_id, route_name, direction, pattern, sequence, code as stop, x, y,
        can_board is not false as can_board, can_alight is not false as can_alight,
        arg_min(code, sequence) over patterns = arg_max(code, sequence) over patterns as is_loop
    from running_route_stops
    inner join stop_codes using (stop_id)
    where x is not null
    window patterns as (partition by route_id, pattern)
    qualify count(*) over patterns > 1
),
numbered as (
    select *, (row_number() over (order by route_name, route_id, pattern, lap, sequence) - 1)::integer as slot
    from located
    inner join (values (-1), (0), (1)) as laps (lap) on is_loop or lap = 0
)
select
    *,
    dense_rank() over (order by route_id)::integer as route,
    min(slot) over laps as first,
    max(slot) over laps as last,
    sqrt(pow(x - lag(x) over in_order, 2) + pow(y - lag(y) over in_order, 2)) as hop
from numbered
window
    laps as (partition by route_id, pattern, lap),
    in_order as (partition by route_id, pattern order by slot);
