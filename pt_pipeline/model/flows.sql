with pairs as (
    select
        method,
        home.zone as home_zone,
        home.zone_name as home_zone_name,
        home.zone_lat as home_lat,
        home.zone_lon as home_lon,
        work.zone as work_zone,
        work.zone_name as work_zone_name,
        work.zone_lat as work_lat,
        work.zone_lon as work_lon,
        count(*) as commuters
    from rider_segments
    inner join indicators using (rider_id)
    left join stop_zones as home on home.stop_id = home_stop
    left join stop_zones as work on work.stop_id = anchor_stop
    where segment = 'commuter'
    group by all
),

judged as (
    select
        *,
        case
            when home_zone is null or work_zone is null then 'unlocated'
            when commuters < getvariable('min_group_riders') then 'suppressed'
            else 'flow'
        end as kind
    from pairs
)

from judged where kind = 'flow'
union all by name
select method, kind, sum(commuters) as commuters from judged where kind <> 'flow' group by method, kind
