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
having sum(rides) >= getvariable('min_group_riders')
order by mode, side desc, source
