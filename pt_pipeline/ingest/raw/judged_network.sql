-- One row of a feed or list stands for each stop, and for each place in a route's order.
create or replace temp view judged_stops as
with stops as (
    select *, delivery as scope, delivery as place, false as is_resent from feed_stops
    union all by name
    select *, 0 as scope from listed_stops  -- lists have no dates, so a newer one corrects the others
)

select *, case
    when is_resent then 'duplicate'
    when row_number() over best = 1 then null
    when (lat, lon) is not distinct from (first(lat) over best, first(lon) over best) then 'duplicate'
    when place < first(place) over best then 'superseded'
    else 'conflicting'
end as outcome
from stops
window best as (
    partition by scope, stop_id order by is_resent, place desc, lat, lon, name, zone, parent_station, row
);

create or replace temp view judged_route_stops as
select *, case
    when is_resent then 'duplicate'
    when place < max(place) over (partition by route_id, direction, is_resent) then 'superseded'
    when row_number() over best = 1 then null
    when stop_id = lag(stop_id) over best then 'duplicate'
    else 'conflicting'
end as outcome
from listed_route_stops
window best as (partition by delivery, route_id, direction, sequence, is_resent order by stop_id, row);
