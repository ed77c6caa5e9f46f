-- A line is a route. Behind gates, where riders change unseen, and for rides with no route, it is a whole mode.
create or replace temp macro line_of(mode, route_id) as
    if(is_gated(mode), 'gate', mode || ifnull(':' || route_id, ''));
create or replace temp macro mode_of(line) as split_part(line, ':', 1);

-- Stops are ranked by zone, so that a sample at even steps gives each zone its due.
create or replace temp table ranked_stops as
select stop_id, stop_lat as lat, stop_lon as lon, row_number() over (order by zone, stop_id)::int as rank
from stop_zones;

create or replace temp table line_stops as
with ends as (
    select mode, route_id, board_stop as stop_id, count(*) as uses from calibrated_stages group by all
    union all
    select mode, route_id, alight_stop, count(*) from calibrated_stages group by all
),

on_lines as (
    select unnest(list_distinct([line_of(mode, route_id), line_of(mode, null)])) as line, stop_id, uses from ends
)

select line, stop_id, rank, lat, lon, sum(uses)::bigint as uses
from on_lines inner join ranked_stops using (stop_id)
group by all;

create or replace temp table usable_lines as select line from line_stops group by line having count(*) > 1;
