-- Sums of exact numbers do not depend on the order in which threads add them.
create or replace temp macro total(people) as ifnull(sum(people::decimal(18, 9)), 0)::double;

create or replace temp table stations as
select
    station,
    min(ifnull(parent_station, stop_id)) as stop_id,
    min(stop_numbers.lat) as lat,
    min(stop_numbers.lon) as lon
from stop_numbers left join stops using (stop_id)
group by station;

-- Each rider sets one of the 128 bits of a flow's `seen`. Unlike a count of different riders, that can be merged.
create or replace temp table marked_riders as
select rider_id, segment = 'commuter' as is_commuter, (row_number() over (order by rider_id) % 128)::utinyint as mark
from rider_segments;
