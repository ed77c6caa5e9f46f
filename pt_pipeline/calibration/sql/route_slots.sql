-- The slots of each route that the fares or the fixes name.
-- One route's id is often another's short name, so each source is read the way that matches more of its routes.

with spellings as (
    select 'id' as spelling, route_id, min(slot) as first, max(slot) as last from slots group by route_id
    union all
    select 'name' as spelling, route_name, min(slot), max(slot) from slots group by route_name
),

matches as (
    select code, spelling, first, last, count(*) over (partition by source, spelling) as routes_matched
    from route_codes
    inner join spellings using (route_id)
)

select
    coalesce(first, 0) as first,
    coalesce(last, -1) as last,
    dense_rank() over (order by route_id) as spelling
from route_codes
left join matches using (code)
qualify row_number() over (partition by code order by routes_matched desc, matches.spelling) = 1
order by code
