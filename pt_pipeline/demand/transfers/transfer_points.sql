with placed as not materialized (
    select rider_transfers.* replace (hub as stop_id) from rider_transfers left join hubs using (stop_id)
),

riders as (
    select day_type, stop_id, rider_id, sum(transfers) as transfers, sum(timed) as timed, sum(wait_seconds) as wait_seconds
    from placed
    group by day_type, stop_id, rider_id
),

places as (
    select
        day_type,
        stop_id,
        sum(transfers) as transfers,
        ifnull(sum(transfers) filter (segment = 'commuter'), 0) as by_commuters,
        count(*) as riders,
        count(*) filter (segment = 'commuter') as commuters,
        sum(timed) as timed,
        sum(wait_seconds) as wait_seconds
    from riders left join rider_segments using (rider_id)
    group by day_type, stop_id
),

commonest as (
    select
        day_type, stop_id, from_mode, from_route, to_mode, to_route,
        sum(transfers) as pair_transfers,
        count(distinct rider_id) as pair_riders
    from placed
    group by day_type, stop_id, from_mode, from_route, to_mode, to_route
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
