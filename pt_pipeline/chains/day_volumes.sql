-- A day's rides by route and hour, which is all that judging the day needs.
with rides as (
    select
        mode,
        route_id,
        date_diff('hour', getvariable('day')::timestamp, tap_time) as hour,
        ifnull(traveller, 'holder') = 'holder' as is_holders,
        is_gated(mode) and is_holders as can_pair,
        can_pair and (board_time is not null or (board_stop is not null and board_source is distinct from 'inferred'))
            as has_entry,
        can_pair and (alight_time is not null or (alight_stop is not null and alight_source is distinct from 'inferred'))
            as has_exit
    from calibrated_stages
)

select
    mode,
    route_id,
    hour,
    count(*) as rides,
    count(*) filter (is_holders) as card_rides,
    count(*) filter (has_entry) as entries,
    count(*) filter (has_exit) as exits,
    count(*) filter (has_entry and has_exit) as paired
from rides
group by mode, route_id, hour
