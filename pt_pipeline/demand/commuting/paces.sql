-- How long rides to work take, and how far round they go, for each metre between their ends.
-- Like rides have the same mode, route and band of length. A row without a route or band is for any.
create or replace temp table paces as
with rider_days as (from commuter_days()),

rides as (from work_rides(rider_days)),

waits as (select mode as next_mode, median(wait_minutes) as usual_wait from rides group by mode),

-- On a mode that times few arrivals or none, a ride is timed by the next boarding, less the usual wait for it.
timed as (
    select
        *,
        minutes_between(board_time, alight_time) as own_minutes,
        if(
            count(own_minutes) over (partition by mode) >= 5,
            own_minutes,
            if(stage < stages, minutes_between(board_time, next_board_time) - usual_wait, null)
        ) as minutes
    from rides left join waits using (next_mode)
    where straight_m is not null
)

select
    mode,
    route_id,
    band,
    median(minutes / straight_m) filter (minutes > 0) as minutes_per_m,
    median(ride_m / straight_m) as detour
from timed
group by grouping sets ((mode, route_id, band), (mode, band), (mode))
having (route_id is not null or grouping(route_id) = 1)
    and (count(*) filter (minutes > 0) >= 5 or grouping(band) = 1);
