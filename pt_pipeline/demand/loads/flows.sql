-- Sums of exact numbers do not depend on the order in which threads add them.
create or replace temp macro total(people) as ifnull(sum(people::decimal(18, 9)), 0)::double;

create or replace temp table stations as
select
    station,
    min(ifnull(parent_station, stop_id)) as stop_id,
    min(stop_numbers.lat) as lat,
    min(stop_numbers.lon) as lon
from stop_numbers left join stops using (stop_id)
group by station;

-- A flow is the month's rides between two stations, on one route in one period of one type of day.
-- Each rider sets one of the 128 bits of `seen`. Unlike a count of different riders, that can be merged.
create or replace temp table flows as
with riders as (
    select rider_id, segment = 'commuter' as is_commuter, (row_number() over (order by rider_id) % 128)::utinyint as mark
    from rider_segments
),

summed as (
    select
        day_type,
        period_of(ifnull(board_time, tap_time)) as period,
        mode,
        route_id,
        direction,
        board_stop,
        alight_stop,
        sum(passengers) as people,
        count(*) filter (is_commuter and ifnull(traveller, 'holder') = 'holder') as commuters,
        bit_or(1::uhugeint << mark) as seen
    from calibrated_stages
    inner join complete_days using (service_date)
    left join riders using (rider_id)
    group by day_type, period, mode, route_id, direction, board_stop, alight_stop
)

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

create or replace temp table gate_stations as
select distinct unnest([origin, destination]) as station from flows where is_gated(mode);
