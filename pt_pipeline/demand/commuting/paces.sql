-- How long rides to work take, and how far round they go, for each metre between their ends.
-- Like rides have the same line and band of length. A mode is also the line of its rides on any route.
with rides as materialized (from sampled_rides),

waits as (select mode as next_mode, median(wait_minutes) as usual_wait from rides group by mode),

-- On a mode that times few arrivals or none, a ride is timed by the next boarding, less the usual wait for it.
timed_modes as (select mode from rides where straight_m is not null group by mode having count(own_minutes) >= 5),

timed as (
    select *, if(mode in (from timed_modes), own_minutes, minutes_to_next - usual_wait) as minutes
    from rides left join waits using (next_mode)
    where straight_m is not null
)

select
    ifnull(line, mode) * getvariable('bands') + ifnull(band, 0) as kind,
    ifnull(median(minutes / straight_m) filter (minutes > 0), 'nan') as minutes_per_m,
    ifnull(median(ride_m / straight_m), 'nan') as detour
from timed
group by grouping sets ((mode, line, band), (mode, band), (mode))
having line is distinct from mode and (count(*) filter (minutes > 0) >= 5 or grouping(band) = 1)
order by kind
