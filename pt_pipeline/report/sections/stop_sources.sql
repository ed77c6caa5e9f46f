-- Where a stop came from says nothing of a rider, so no source is hidden: only a mode with a few rides.
with counted as (
    select mode, board_source, alight_source, count(*) as rides
    from calibrated_stages
    group by mode, board_source, alight_source
)

select
    mode || ', ' || side as name,
    source,
    sum(rides) / sum(sum(rides)) over (partition by mode, side) as share
from counted unpivot (source for side in (board_source as boarding, alight_source as alighting))
group by mode, side, source
qualify sum(sum(rides)) over (partition by mode, side) >= getvariable('min_group_riders')
order by mode, side desc, source
