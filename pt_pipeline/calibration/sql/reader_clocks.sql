select vehicle_id, taps, error as error_seconds, confidence, getvariable('verdicts')[verdict + 1] as verdict, is_applied
from coded_clocks
inner join vehicle_codes on vehicle_codes.code = coded_clocks.vehicle
where error is not null and taps > 0
