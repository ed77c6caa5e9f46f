select getvariable('day') as service_date, vehicle_id_of(vehicle) as vehicle_id, clock_error_s
from given
