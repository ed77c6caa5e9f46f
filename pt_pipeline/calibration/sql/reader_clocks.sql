select
    vehicle_id,
    unit + 1 as unit,
    row_number() over (partition by vehicle, unit order by clock) as spell,
    clock_time(round(first_tap)::double) as first_tap_time,
    taps,
    error as error_seconds,
    confidence,
    getvariable('verdicts')[verdict + 1] as verdict,
    is_applied
from coded_clocks
inner join vehicle_codes on vehicle_codes.code = coded_clocks.vehicle
where error is not null and taps > 0
