-- Periods differ in length, so a route's peak is its highest load per hour.
-- Fares with no card show no riders, but a few people do not board ten times a day each.
with links as (
    select
        *,
        load / getvariable('period_hours')[period] as hourly_load,
        riders >= getvariable('min_group_riders') or load >= 10 * getvariable('min_group_riders') as is_large,
        -- A change of line is a boarding. Staying aboard round a loop is none.
        boardings - if(is_assigned, 0, continuing_boardings) as new_boardings
    from route_loads
    where day_type = getvariable('day_type')
),

routes as (
    select mode, route_id, max(route_name) as route_name, sum(new_boardings::decimal(24, 6))::double as boardings
    from links
    group by mode, route_id
    having bool_or(is_large) or sum(new_boardings) >= 10 * getvariable('min_group_riders')
    order by boardings desc, mode, route_id
    limit getvariable('routes_shown')
),

profiles as (
    select
        routes.*,
        period,
        direction,
        max(hourly_load) filter (is_large) as peak,
        bool_or(is_assigned) as is_assigned,
        list({name: stop_name, load: load, commuter_load: commuter_load} order by sequence, stop_id)
            filter (sequence is not null and load is not null) as stops
    from routes
    inner join links on links.mode = routes.mode and links.route_id is not distinct from routes.route_id
    group by all
)

select * from profiles
qualify row_number() over (partition by mode, route_id order by peak desc nulls last, period, direction) = 1
order by boardings desc, mode, route_id
