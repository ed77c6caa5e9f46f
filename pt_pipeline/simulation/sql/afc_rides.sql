-- A row per ride, in order of time as a fare system exports them.
with delivered as (
    from rides
    union all
    from rides where is_repeated
)

select
    card_id_of(card) as card_id,
    card_type_of(kind) as card_type,
    mode_of(vehicle) as mode,
    route_id_of(route) as route_id,
    vehicle_id_of(fleet_number) as vehicle_id,
    time_of(tap_on) as board_time,
    stop_id_of(tap_on_stop) as board_stop,
    time_of(tap_off) as alight_time,
    stop_id_of(tap_off_stop) as alight_stop
from (from delivered order by tap, rider)
