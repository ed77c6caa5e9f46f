-- Gives each flow on a vehicle its way: the direction that calibration found or, failing that, the shorter.
-- An end that the route's stop order cannot explain becomes unknown, unless it explains neither.
create or replace temp table routed_flows as
with served as (select distinct spelled as route_id, station from calls inner join spellings using (route_id)),

ways as (
    select
        asked.*,
        arg_min(
            {way: way, direction: spans.direction},
            (spans.direction is distinct from asked.direction and asked.direction is not null, length_m, way)
        ) as chosen
    from (select distinct route_id, direction, origin, destination from flows where not is_gated(mode)) as asked
    inner join spellings on spelled = asked.route_id
    inner join spans
        on spans.route_id = spellings.route_id and spans.origin = asked.origin and spans.destination = asked.destination
    group by asked.route_id, asked.direction, asked.origin, asked.destination
),

judged as (
    select
        flows.*,
        not is_gated(mode) and boarding.station is not null as boards_on_route,
        not is_gated(mode) and alighting.station is not null as alights_on_route,
        if(is_gated(mode), null, chosen) as found
    from flows
    left join served as boarding on boarding.route_id = flows.route_id and boarding.station = flows.origin
    left join served as alighting on alighting.route_id = flows.route_id and alighting.station = flows.destination
    left join ways
        on ways.route_id = flows.route_id and ways.direction is not distinct from flows.direction
        and ways.origin = flows.origin and ways.destination = flows.destination
)

select
    day_type,
    period,
    mode,
    route_id,
    if(found is null, direction, found.direction) as direction,
    found.way as way,
    if(alights_on_route and not boards_on_route, null, origin) as origin,
    if(boards_on_route and found is null, null, destination) as destination,
    people,
    commuters,
    seen,
    false as is_shared
from judged;

drop table flows;
