-- The share of each unknown group's journeys that goes to each stop.
create or replace temp table shares as
with numbered as (
    select number, fare_trips, anchor_number, time_number
    from unknown
    inner join anchors on anchors.line = unknown.line and anchors.anchor is not distinct from unknown.anchor
    inner join times using (day_type, period)
),

-- A pool is trusted the more, the more journeys it has seen. The line's stops take what is left.
split as (
    select
        number,
        fare_trips,
        ifnull(in_period.total / (in_period.total + getvariable('half_trust').period), 0) as first_part,
        ifnull(at_stop.total / (at_stop.total + getvariable('half_trust').stop), 0) * (1 - first_part) as second_part,
        unnest([in_period.pool, at_stop.pool, line_pool(anchor_number)]) as pool,
        unnest([first_part, second_part, 1 - first_part - second_part]) as part
    from numbered
    left join pools as in_period on in_period.pool = period_pool(anchor_number, time_number)
    left join pools as at_stop on at_stop.pool = stop_pool(anchor_number)
),

parts as (
    select
        number,
        pools.*,
        part,
        ceil(
            part * fare_trips * greatest(1, getvariable('spare_cells') / (select sum(fare_trips) from unknown))
        )::bigint as draws
    from split inner join pools using (pool)
),

-- A pool with more stops than the group may have cells is sampled at even steps. The golden ratio gives each
-- group another first step, so that together they follow the pool closely.
drawn as (
    select number, pool, part / draws as share, floor(total * (draw + number * 0.6180339887 % 1) / draws) as position
    from (select *, unnest(range(draws)) as draw from parts where size > draws)
)

select number, stop_id, sum(share::decimal(18, 15))::double as share
from (
    select number, rank, part * weight / total as share
    from parts inner join pool_stops using (pool)
    where size <= draws
    union all
    select number, rank, share
    from drawn asof join pool_stops on pool_stops.pool = drawn.pool and position::bigint >= before
) inner join ranked_stops using (rank)
group by number, stop_id;
