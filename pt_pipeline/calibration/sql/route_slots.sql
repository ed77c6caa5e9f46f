-- The slots of each route that the fares or the fixes name.

with spellings as (
    select spelling, spelled, min(slot) as first, max(slot) as last
    from route_names('slots') inner join slots using (route_id)
    group by spelling, spelled
),

matches as (from route_codes inner join spellings on spelled = route_id)

select
    coalesce(first, 0) as first,
    coalesce(last, -1) as last,
    dense_rank() over (order by route_codes.route_id) as spelling
from route_codes
left join best_spellings('matches') using (code)
order by code
