-- What the timetable says of the day: the patterns that run, and each trip's route.

-- A day outside a feed's calendars goes by the same weekday of their first or last week.
create or replace temp table running_route_stops as
with placed as (
    select
        *,
        getvariable('day') - calendar_start as days,
        case
            when days < 0 then (days % 7 + 7) % 7
            when days >= strlen(calendar) then days - 7 * ((days - strlen(calendar)) // 7 + 1)
            else days
        end as place
    from route_patterns
),

-- A route that has rides on a day when none of its patterns runs may have followed any of them.
idle as (
    select route_id, pattern, calendar is null or (place >= 0 and calendar[place + 1] = '1') as runs
    from placed
    qualify not runs and bool_or(runs) over (partition by route_id)
)

from route_stops anti join idle using (route_id, pattern);

create or replace temp table trip_routes as
select trip_id, min(route_id) as trip_route
from (select route_id, unnest(trip_ids) as trip_id from route_patterns)
group by trip_id
having min(route_id) = max(route_id);
