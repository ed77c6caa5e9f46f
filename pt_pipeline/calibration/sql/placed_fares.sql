-- The card holders' rides, at the positions of their recorded stops.

create or replace temp view placed_fares as
select named_fares.* replace (
    coalesce(board_lat, origin.lat) as board_lat,
    coalesce(board_lon, origin.lon) as board_lon,
    coalesce(alight_lat, destination.lat) as alight_lat,
    coalesce(alight_lon, destination.lon) as alight_lon
)
from named_fares
left join stops as origin on origin.stop_id = board_stop
left join stops as destination on destination.stop_id = alight_stop
where traveller is distinct from 'shared_number';
