-- The commuters who now transfer or go far round. One with no known duration is given an assumed one.
create or replace temp table indirect_commutes as
select
    home_stop,
    work_stop,
    transfers,
    hour(depart_time) * 60 + minute(depart_time) as departure,
    days_per_week * usual_time_share as journeys_per_week,
    minutes is null as is_assumed,
    ifnull(
        minutes,
        0.06 * distance_m / getvariable('present_speed_kmh') + transfers * getvariable('transfer_minutes')
    ) as present_minutes
from commutes
where straight_m is not null and (transfers >= 1 or distance_m >= getvariable('far_round') * straight_m);
