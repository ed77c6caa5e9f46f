-- A pool holds the stops that an unknown end may be at, with their weights. There are three levels:
-- known journeys on the line from the anchor in the same period, those at any time, and the line's own stops.
create or replace temp table pool_stops as
with anchors as (select distinct line, anchor from unknown semi join usable_lines using (line)),

by_period as (
    select line, anchor, day_type, period, stop_id, count(*) as weight
    from known semi join anchors using (line, anchor)
    group by all
),

-- A line with very many stops is stood for by a sample, so that stops are never paired with all others.
sampled as (
    select
        * exclude (uses),
        getvariable('max_line_stops') as most,
        sum(uses) over (partition by line order by rank) as so_far,
        sum(uses) over whole as total,
        if(count(*) over whole <= most, uses, so_far * most // total - (so_far - uses) * most // total) as sampled_uses
    from line_stops
    window whole as (partition by line)
),

-- People alight about where others board, seldom within a walk, and less often the further it is.
along_the_line as (
    select
        line,
        anchor,
        sampled.stop_id,
        ifnull(metres_between(here.lat, here.lon, sampled.lat, sampled.lon), getvariable('half_as_likely_m')) as metres,
        (1 - exp(-pow(metres / getvariable('walk_m'), 2))) / (1 + metres / getvariable('half_as_likely_m')) as appeal,
        1 + (1000 * sampled_uses * appeal)::bigint as weight
    from anchors
    inner join ranked_stops as here on here.stop_id = anchor
    inner join (from sampled where sampled_uses > 0) as sampled using (line)
    where sampled.stop_id <> anchor
),

pooled as (
    select 'period' as level, line, anchor, day_type, period, stop_id, weight from by_period
    union all
    select 'stop', line, anchor, null, null, stop_id, sum(weight)::bigint from by_period group by all
    union all
    select 'line', line, anchor, null, null, stop_id, weight from along_the_line
    union all
    select 'line', line, anchor, null, null, stop_id, uses
    from anchors inner join line_stops using (line)
    where anchor is null
)

select
    dense_rank() over (order by level, line, anchor, day_type, period) as pool,
    pooled.*,
    (sum(weight) over (partition by level, line, anchor, day_type, period order by rank) - weight)::bigint as before
from pooled inner join ranked_stops using (stop_id);

create or replace temp table pools as
select pool, level, line, anchor, day_type, period, count(*) as size, sum(weight)::bigint as total
from pool_stops
group by all;
