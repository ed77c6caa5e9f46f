-- The rides, with their stops as the network names them.

create or replace temp view named_fares as
select routed_fares.* replace (origin.stop_id as board_stop, destination.stop_id as alight_stop)
from routed_fares
left join stop_matches as origin
    on origin.mode = routed_fares.mode and origin.spelled = board_stop
    and origin.route_id is not distinct from routed_fares.route_id
left join stop_matches as destination
    on destination.mode = routed_fares.mode and destination.spelled = alight_stop
    and destination.route_id is not distinct from routed_fares.route_id;
