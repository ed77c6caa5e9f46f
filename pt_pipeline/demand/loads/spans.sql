-- A call is a pattern at a stop. A loop is laid out twice, so that a ride can run past its terminus.
create or replace temp table calls as
with described as (
    select
        pattern_stops.*,
        sequences[place] as sequence,
        len(sequences) as stops,
        greatest(len(trip_ids), 1) as trips,
        first(station) over whole = last(station) over whole as is_loop,
        lead(pattern_stops.stop_id) over whole as next_stop,
        -- Where a stop has no position, every link is taken to be as long as any other.
        ifnull(metres_between(lag(lat) over whole, lag(lon) over whole, lat, lon), 1000)::integer as link_m,
        -- A list of stops names no mode, but a line that calls at gates and has no fares of its own is a train.
        is_gated(ifnull(mode, '')) or (
            mode is distinct from 'bus'
            and route_id not in (select route_id from spellings)
            and bool_or(station in (from gate_stations)) over whole
        ) is true as is_gated
    from pattern_stops
    inner join merged_sequences using (way, pattern)
    inner join stations using (station)
    left join route_patterns using (route_id, pattern)
    window whole as (partition by route_id, pattern order by place rows between unbounded preceding and unbounded following)
)

select
    *,
    row_number() over in_order as call,
    sum(if(place = 1, 0, link_m)) over in_order::bigint as along_m
from described
inner join (values (1), (2)) as laps (lap) on is_loop or lap = 1
where is_gated or route_id in (select route_id from spellings)
window in_order as (order by way, pattern, lap, place);

-- A span is the shortest ride that a pattern offers from one station to another.
create or replace temp table spans as
select
    boarding.way,
    boarding.route_id,
    boarding.direction,
    boarding.is_gated,
    boarding.trips,
    boarding.station as origin,
    alighting.station as destination,
    min((alighting.along_m - boarding.along_m, boarding.call, alighting.call)) as shortest,
    shortest[1] as length_m,
    shortest[2] as first_call,
    shortest[3] as last_call
from calls as boarding
inner join calls as alighting using (way, pattern)
where boarding.lap = 1 and boarding.place < boarding.stops and alighting.place > 1
    and alighting.call > boarding.call and alighting.station <> boarding.station
group by boarding.way, boarding.route_id, boarding.direction, boarding.is_gated, boarding.trips, pattern, origin, destination;
