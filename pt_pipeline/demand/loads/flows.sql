-- A flow is the month's rides between two stations, on one route in one period of one type of day.
-- A large month has tens of millions, so they are summed for one part of the stops at a time.
create or replace temp table summed as
select
    day_type,
    period_of(ifnull(board_time, tap_time)) as period,
    mode,
    route_id,
    direction,
    board_stop,
    alight_stop,
    sum(passengers)::bigint as people,
    count(*) filter (is_commuter and ifnull(traveller, 'holder') = 'holder') as commuters,
    bit_or(1::uhugeint << mark) as seen
from calibrated_stages
inner join complete_days using (service_date)
left join marked_riders using (rider_id)
where hash(board_stop) % getvariable('parts') = getvariable('part')
group by day_type, period, mode, route_id, direction, board_stop, alight_stop;

create or replace temp view some_flows as
select
    summed.day_type,
    period,
    summed.mode,
    summed.route_id,
    direction,
    origin.station as origin,
    destination.station as destination,
    people * ifnull(scale, 1) as people,
    commuters * ifnull(scale, 1) as commuters,
    ifnull(seen, 0) as seen
from summed
left join boarding_scales as scales
    on scales.day_type = summed.day_type
    and scales.mode = summed.mode
    and scales.route_id is not distinct from summed.route_id
    and scales.stop_id is not distinct from board_stop
left join stop_numbers as origin on origin.stop_id = board_stop
left join stop_numbers as destination on destination.stop_id = alight_stop;

create temp table if not exists flows as from some_flows limit 0;
insert into flows from some_flows;
drop table summed;
