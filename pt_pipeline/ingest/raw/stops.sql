-- Every stop of each edition of the network.
with candidates as (
    select * from judged_stops join editions using (delivery)
    where outcome is null
    -- A corrected feed still places the stops that its correction dropped, which past rides may name.
    qualify not is_corrected or rank = max(rank) over (partition by valid_from, stop_id)
),

-- Two operators may each have a stop 1. A stop list, whose scope is 0, overrules them both.
compared as (
    select
        *,
        scope <> 0
        and metres_between(min(lat) over same_id, min(lon) over same_id, max(lat) over same_id, max(lon) over same_id)
            > 1000 as is_ambiguous
    from candidates
    window same_id as (partition by valid_from, stop_id)
)

select
    stop_id,
    name,
    if(is_ambiguous, null, compared.lat) as lat,
    if(is_ambiguous, null, compared.lon) as lon,
    parent_station,
    zone,
    is_ambiguous is true as is_ambiguous,
    valid_from,
    valid_to
from compared
qualify row_number() over (partition by valid_from, stop_id order by compared.lat is null, rank desc) = 1
