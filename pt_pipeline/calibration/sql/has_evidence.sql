-- Whether the day has anything to restore: by GPS, a stop order, a tap's position or a ride's other end.

select
    (exists (from stops where lat is not null) and (exists (from raw_gps) or exists (from route_stops)))
    or exists (
        from routed_fares
        where (board_stop is null) <> (alight_stop is null)
            or (board_stop is null and ifnull(board_lat, alight_lat) is not null)
    )
