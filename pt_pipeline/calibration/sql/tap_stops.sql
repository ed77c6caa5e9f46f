-- Stops made from the taps' own coordinates, for a day whose stop list has none.
-- A tap that names no stop is at the one of its position to three decimals, as in `@39.950,116.350`.

create or replace temp table placed_stops as
with taps as (
    select board_stop as stop_id, board_lat as lat, board_lon as lon from fares
    union all
    select alight_stop as stop_id, alight_lat as lat, alight_lon as lon from fares
),

located as (from taps where lat <> 0 or lon <> 0),

cells as (select distinct round(lat, 3) + 0 as lat, round(lon, 3) + 0 as lon from located where stop_id is null),

-- Decimals, because their sum does not depend on the order of the rows.
named as (
    select stop_id, avg(lat::decimal(9, 6)) as lat, avg(lon::decimal(9, 6)) as lon
    from located
    where stop_id is not null
    group by stop_id
)

select stop_id, parent_station, name, named.lat, named.lon from stops full join named using (stop_id)
union all
select format('@{:.3f},{:.3f}', lat, lon), null, null, lat, lon from cells;

-- Vehicles are not followed between such stops, which are too rough to time a visit by.
create or replace temp view fixes as from raw_gps limit 0;
