-- Whether the day has anything to restore a stop from.

select
    exists (from stops where lat is not null)
    and (
        exists (from raw_gps)
        or exists (from route_stops)
        or exists (from fares where board_lat is not null and board_stop is null)
        or exists (from fares where alight_lat is not null and alight_stop is null)
    )
