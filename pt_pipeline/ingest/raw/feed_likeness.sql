-- How alike two feeds are: the shares of the smaller one's stop ids, places and routes' calls that both have.
with one as (from feed_stops where delivery = getvariable('one')),

other as (from feed_stops where delivery = getvariable('other')),

same_ids as (
    select
        stop_id,
        (metres_between(one.lat, one.lon, other.lat, other.lon) > if(one.name = other.name, 1000, 250)) is not true
            as is_same_place
    from one join other using (stop_id)
),

-- A stop that was renumbered keeps its name and position.
same_places as (
    select stop_id from same_ids where is_same_place
    union select stop_id from one semi join other using (name, lat, lon)
),

calls as (
    select bool_or(delivery = getvariable('one')) as in_one, bool_or(delivery = getvariable('other')) as in_other
    from (select delivery, route_id, unnest(stop_ids) as stop_id from feed_patterns)
    where delivery in (getvariable('one'), getvariable('other'))
    group by route_id, stop_id
),

smaller as (select greatest(least((select count(*) from one), (select count(*) from other)), 1) as stops)

select
    (select count(*) from same_ids) / stops,
    (select count(*) from same_places) / stops,
    -- Feeds that have no trips are judged by their stops alone.
    (
        select ifnull(count_if(in_one and in_other) / greatest(least(count_if(in_one), count_if(in_other)), 1), 1)
        from calls
    )
from smaller
