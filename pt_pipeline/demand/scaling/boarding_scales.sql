-- A fare that lacks its stop, its route or both takes the mean factor of the cells over which it was spread.
with scaled as (from cells inner join fitted using (cell)),

factors as (
    select day_type, mode, route_id, stop_id, scale from scaled where has_route and has_stop
    union all
    select day_type, mode, route_id, null, mean_factor(scale, own) from scaled where route_id is not null group by all
    union all
    select day_type, mode, null, stop_id, mean_factor(scale, own)
    from scaled where has_stop and not is_gated(mode) group by all
    union all
    select day_type, mode, null, null, mean_factor(scale, boardings) from scaled group by all
)

select * replace (round(scale, 9) as scale) from factors
