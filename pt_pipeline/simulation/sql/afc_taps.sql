-- A row per tap, in order of time.
with delivered as (
    from rides
    union all
    from rides where is_repeated
),

taps as (
    select card, kind, route, vehicle, fleet_number, tap_on as tap, true as is_on, tap_on_stop as stop
    from delivered
    union all
    select card, kind, route, vehicle, fleet_number, tap_off, false, tap_off_stop from delivered
)

select
    card_id_of(card) as card_id,
    card_type_of(kind) as card_type,
    mode_of(vehicle) as mode,
    route_id_of(route) as route_id,
    vehicle_id_of(fleet_number) as vehicle_id,
    time_of(tap) as time,
    if(is_on, 'on', 'off') as event,
    stop_id_of(stop) as stop_id
from (from taps where tap <> -1 order by tap, card, is_on, vehicle)
