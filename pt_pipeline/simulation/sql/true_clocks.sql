select
    getvariable('day') as service_date,
    vehicle_id_of(vehicle) as vehicle_id,
    error as clock_error_s,
    time_of(reset) as reset_time,
    error_after as error_after_reset_s
from given
