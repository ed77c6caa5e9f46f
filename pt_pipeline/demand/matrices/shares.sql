-- The share of each unknown group's journeys that goes to each stop.
create or replace temp table shares as
with offered as (
    select number, fare_trips, pool, level, size, total
    from unknown inner join pools
        on pools.line = unknown.line and pools.anchor is not distinct from unknown.anchor
    where level <> 'period'
    union all
    select number, fare_trips, pool, level, size, total
    from unknown inner join pools using (line, anchor, day_type, period)
),

-- A level is trusted the more, the more journeys it has seen. The line's stops take what is left.
trust as (
    select
        number,
        ifnull(max(total / (total + getvariable('half_trust').period)) filter (level = 'period'), 0) as in_period,
        ifnull(max(total / (total + getvariable('half_trust').stop)) filter (level = 'stop'), 0) as at_stop
    from offered
    group by number
),

parts as (
    select
        number,
        pool,
        size,
        total,
        case level
            when 'period' then in_period
            when 'stop' then (1 - in_period) * at_stop
            else (1 - in_period) * (1 - at_stop)
        end as part,
        ceil(
            part * fare_trips * greatest(1, getvariable('spare_cells') / (select sum(fare_trips) from unknown))
        )::bigint as draws
    from offered inner join trust using (number)
),

-- A pool with more stops than the group may have cells is sampled at even steps. The golden ratio gives each
-- group another first step, so that together they follow the pool closely.
drawn as (
    select number, pool, part / draws as share, floor(total * (draw + number * 0.6180339887 % 1) / draws) as position
    from (select *, unnest(range(draws)) as draw from parts where size > draws)
)

select number, stop_id, sum(share::decimal(18, 15))::double as share
from (
    select number, stop_id, part * weight / total as share
    from parts inner join pool_stops using (pool)
    where size <= draws
    union all
    select number, stop_id, share
    from drawn asof join pool_stops on pool_stops.pool = drawn.pool and position::bigint >= before
)
group by number, stop_id;
