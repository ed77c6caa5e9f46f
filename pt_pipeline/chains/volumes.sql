-- The month's chains and rides by day, mode and three hours of the clock. A chain counts under its first mode.
with journeys as (
    select service_date, modes, hour(depart_time) // 3 * 3 as from_hour, count(*) as chains
    from travel_chains
    group by service_date, modes, from_hour
)

select
    service_date,
    mode,
    printf('from %02d:00 to %02d:00', from_hour, from_hour + 3) as hours,
    sum(chains)::bigint as rides,
    coalesce(sum(chains) filter (stage = 1), 0)::bigint as chains
from journeys, unnest(string_split(modes, '>')) with ordinality as stages (mode, stage)
group by service_date, mode, from_hour
