-- The restored rides, with their times on the clock again.

select * replace (
    clock_time(tap_time) as tap_time,
    clock_time(board_time) as board_time,
    clock_time(alight_time) as alight_time,
    ifnull(distance_m, metres_between(board_lat, board_lon, alight_lat, alight_lon)) as distance_m
)
from restored_rides
