-- The restored rides, with their times on the clock again and a confidence for each inferred end.

select
    * replace (
        clock_time(tap_time) as tap_time,
        clock_time(board_time) as board_time,
        clock_time(alight_time) as alight_time,
        ifnull(distance_m, metres_between(board_lat, board_lon, alight_lat, alight_lon)) as distance_m
    ),
    getvariable('board_confidences')[board_case + 1] as board_confidence,
    getvariable('alight_confidences')[alight_case + 1] as alight_confidence
from restored_rides
