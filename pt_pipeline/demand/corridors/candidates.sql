-- A corridor joins a hub of homes to a hub of workplaces. Its riders walk from and to their present stops.
with compared as (
    select
        origin.stop_id as origin_stop,
        destination.stop_id as destination_stop,
        indirect_commutes.*,
        metres_between(origin.lat, origin.lon, destination.lat, destination.lon) as straight_m,
        0.06 * straight_m * getvariable('detour') / getvariable('speed_kmh') as direct_minutes,
        metres_between(home.lat, home.lon, origin.lat, origin.lon)
            + metres_between(work.lat, work.lon, destination.lat, destination.lon) as walk_m,
        present_minutes - direct_minutes - 0.06 * walk_m / getvariable('walk_speed_kmh') as saved_minutes,
        (saved_minutes * journeys_per_week)::decimal(18, 6) as saved_per_week
    from indirect_commutes
    inner join home_hubs on home_hubs.stop_id = home_stop
    inner join work_hubs on work_hubs.stop_id = work_stop
    inner join stop_numbers as origin on origin.stop_id = home_hubs.hub
    inner join stop_numbers as destination on destination.stop_id = work_hubs.hub
    inner join stop_numbers as home on home.stop_id = home_stop
    inner join stop_numbers as work on work.stop_id = work_stop
),

gainers as (from compared where saved_per_week > 0 and origin_stop <> destination_stop),

-- Windows begin on a quarter of an hour, so that none gives away the time of its first rider.
windows as (
    select
        origin_stop,
        destination_stop,
        (opening + 1440) % 1440 as opens,
        min(straight_m) as straight_m,
        min(direct_minutes) as direct_minutes,
        count(*) as commuters,
        count(*) filter (transfers >= 1) as transferring,
        sum(journeys_per_week::decimal(18, 6)) as journeys_per_week,
        median(present_minutes) as present_minutes,
        avg(is_assumed::int) as assumed_share,
        sum(saved_per_week) as saved_minutes_per_week,
        abs(avg(departure - opening) - getvariable('window_minutes') / 2) as off_centre
    from (
        select *, unnest(range(departure // 15 * 15, departure - getvariable('window_minutes'), -15)) as opening
        from gainers
        qualify count(*) over (partition by origin_stop, destination_stop) >= getvariable('min_commuters')
    )
    group by origin_stop, destination_stop, opens
    having commuters >= getvariable('min_commuters')
    qualify row_number() over (
        partition by origin_stop, destination_stop order by saved_minutes_per_week desc, off_centre, opens
    ) = 1
),

places as (
    select stop_id, ifnull(name, stop_id) as name, stop_numbers.lat, stop_numbers.lon, stop_zones.zone, zone_name
    from stop_numbers inner join stop_zones using (stop_id) left join stops using (stop_id)
)

select
    row_number() over (order by saved_minutes_per_week desc, origin_stop, destination_stop) as rank,
    windows.* replace (round(direct_minutes, 1) as direct_minutes, round(present_minutes, 1) as present_minutes),
    origin.name as origin_name,
    origin.lat as origin_lat,
    origin.lon as origin_lon,
    origin.zone as origin_zone,
    origin.zone_name as origin_zone_name,
    destination.name as destination_name,
    destination.lat as destination_lat,
    destination.lon as destination_lon,
    destination.zone as destination_zone,
    destination.zone_name as destination_zone_name,
    time '00:00' + to_minutes(opens) as depart_from,
    time '00:00' + to_minutes(opens + getvariable('window_minutes')) as depart_until,
    round(saved_minutes_per_week / journeys_per_week, 1) as saved_minutes
from windows
inner join places as origin on origin.stop_id = origin_stop
inner join places as destination on destination.stop_id = destination_stop
order by rank
