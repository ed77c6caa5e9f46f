-- A fare with no stop takes its route's mean factor.
with scaled as (from cells inner join fitted using (cell))

select day_type, route_id, stop_id, round(scale, 9) as scale from scaled where stop_id is not null
union all
select day_type, route_id, null, round(sum(scale * boardings order by cell) / sum(boardings order by cell), 9)
from scaled
group by day_type, route_id
