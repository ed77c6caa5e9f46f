create or replace temp table pairs as
with summed as (
    select
        is_working_day, stop, from_line, to_line,
        sum(transfers) as transfers,
        ifnull(sum(transfers) filter (is_commuter), 0) as by_commuters,
        count(*) filter (opens_place) as riders,
        count(*) filter (opens_place and is_commuter) as commuters,
        count(*) filter (opens_pair) as pair_riders,
        sum(timed) as timed,
        sum(wait_seconds) as wait_seconds
    from rider_transfers
    group by is_working_day, stop, from_line, to_line
)

select
    summed.*,
    if(is_working_day, 'working', 'off') as day_type,
    stop_id,
    earlier.mode as from_mode,
    earlier.route_id as from_route,
    later.mode as to_mode,
    later.route_id as to_route
from summed
left join stop_numbers on number = stop
inner join line_numbers as earlier on earlier.line = from_line
inner join line_numbers as later on later.line = to_line;

with places as (
    select day_type, stop_id, sum(columns([
        'transfers', 'by_commuters', 'riders', 'commuters', 'timed', 'wait_seconds'
    ]))
    from pairs
    group by day_type, stop_id
),

commonest as (
    select day_type, stop_id, from_mode, from_route, to_mode, to_route, transfers as pair_transfers, pair_riders
    from pairs
    qualify row_number() over (
        partition by day_type, stop_id order by pair_transfers desc, from_mode, from_route, to_mode, to_route
    ) = 1
),

verdicts as (select exists (from rider_segments where segment in ('commuter', 'non_commuter')) as has_verdicts)

select
    places.day_type,
    places.stop_id,
    ifnull(name, places.stop_id) as stop_name,
    stop_numbers.lat,
    stop_numbers.lon,
    stop_zones.zone,
    zone_name,
    transfers * weight as transfers,
    if(has_verdicts, by_commuters * weight, null) as commuter_transfers,
    riders,
    if(has_verdicts, commuters, null) as commuters,
    if(timed >= getvariable('min_timed_share') * transfers, round(wait_seconds / timed / 60, 1), null) as wait_minutes,
    from_mode,
    from_route,
    to_mode,
    to_route,
    pair_transfers * weight as pair_transfers,
    pair_riders
from places
cross join verdicts
inner join (select distinct day_type, weight from complete_days) using (day_type)
inner join commonest on commonest.day_type = places.day_type and commonest.stop_id is not distinct from places.stop_id
left join stops on stops.stop_id = places.stop_id
left join stop_numbers on stop_numbers.stop_id = places.stop_id
left join stop_zones on stop_zones.stop_id = places.stop_id
order by places.day_type desc, transfers desc, places.stop_id
