-- A pool holds the stops that an unknown end may be at, with their weights. Each line and anchor has pools at
-- three levels: its known journeys of one period, those of any time, and the line's own stops.
-- Names are swapped for numbers first, because these tables are long.
create or replace temp table anchors as
select *, row_number() over (order by line, anchor)::int as anchor_number
from (select distinct line, anchor from unknown semi join usable_lines using (line));

create or replace temp table times as
select *, row_number() over (order by day_type, period)::int as time_number
from (select distinct day_type, period from unknown);

create or replace temp macro line_pool(anchor_number) as anchor_number::bigint << 16;
create or replace temp macro stop_pool(anchor_number) as line_pool(anchor_number) + 1;
create or replace temp macro period_pool(anchor_number, time_number) as stop_pool(anchor_number) + time_number;

create or replace temp table pool_stops as
with by_period as (
    select anchor_number, time_number, rank, count(*) as weight
    from known
    inner join anchors using (line, anchor)
    inner join ranked_stops using (stop_id)
    left join times using (day_type, period)
    group by all
),

-- A line with very many stops is stood for by a sample, so that stops are never paired with all others.
sampled as (
    select
        *,
        getvariable('max_line_stops') as most,
        sum(uses) over (partition by line order by rank) as so_far,
        sum(uses) over whole as total,
        so_far * most // total - (so_far - uses) * most // total as draws,
        if(count(*) over whole <= most, uses, draws)::bigint as sampled_uses
    from line_stops
    window whole as (partition by line)
),

-- People alight about where others board, seldom within a walk, and less often the further it is.
along_the_line as (
    select
        anchor_number,
        there.rank,
        getvariable('half_as_likely_m') as far,
        ifnull(metres_between(here.lat, here.lon, there.lat, there.lon), far) as metres,
        (1 - exp(-pow(metres / getvariable('walk_m'), 2))) / (1 + metres / far) as appeal,
        1 + (1000 * sampled_uses * appeal)::bigint as weight
    from anchors
    inner join ranked_stops as here on here.stop_id = anchor
    inner join (from sampled where sampled_uses > 0) as there using (line)
    where there.rank <> here.rank or draws = most  -- a sample of one stop must still give an end
),

pooled as (
    select period_pool(anchor_number, time_number) as pool, rank, weight from by_period where time_number > 0
    union all
    select stop_pool(anchor_number), rank, sum(weight)::bigint from by_period group by anchor_number, rank
    union all
    select line_pool(anchor_number), rank, weight from along_the_line
    union all
    select line_pool(anchor_number), rank, uses from anchors inner join line_stops using (line) where anchor is null
)

select *, (sum(weight) over (partition by pool order by rank rows unbounded preceding) - weight)::bigint as before
from pooled;

create or replace temp table pools as
select pool, count(*) as size, sum(weight)::bigint as total from pool_stops group by pool;
