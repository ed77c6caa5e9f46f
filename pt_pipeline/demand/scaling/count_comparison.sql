with achieved as (
    select control, mean_factor(scale, boardings) as scale
    from members inner join cells using (cell) inner join fitted using (cell)
    group by control
)

select
    day_type,
    place.route_id,
    place.stop_id,
    days,
    counted as counted_boardings,
    fares as fare_boardings,
    round(fares * ifnull(scale, 1), 6) as scaled_boardings
from controls left join achieved using (control)
