-- A large month has tens of millions of cells, so their names are enums, which are grouped and written as numbers.
create or replace temp type purposes as enum (select unnest(getvariable('purposes')));
create or replace temp type stop_ids as enum (select stop_id from stop_zones order by all);
create or replace temp type zone_labels as enum (select zone from stop_zones union select zone_name from stop_zones order by all);

create or replace temp table coded_stops as
select stop_id, stop_id::stop_ids as stop, zone::zone_labels as zone, zone_name::zone_labels as zone_name from stop_zones;

create or replace temp table stop_totals as
select
    day_type,
    period,
    purpose::purposes as purpose,
    origin.stop as origin_stop,
    destination.stop as destination_stop,
    ifnull(sum(columns('_trips$')), 0)::decimal(18, 9)
from (from whole_journeys union all by name from open_journeys) as journeys
left join coded_stops as origin on origin.stop_id = journeys.origin_stop
left join coded_stops as destination on destination.stop_id = journeys.destination_stop
group by all;

create or replace temp view zoned_totals as
select
    stop_totals.*,
    origin.zone as origin_zone,
    origin.zone_name as origin_zone_name,
    destination.zone as destination_zone,
    destination.zone_name as destination_zone_name
from stop_totals
left join coded_stops as origin on origin.stop = origin_stop
left join coded_stops as destination on destination.stop = destination_stop;

-- From a month's totals to those of its average day.
create or replace temp macro per_day(totals) as table
with parts as (
    select
        * replace (
            if(exists (from rider_segments where segment in ('commuter', 'non_commuter')), commuter_trips, null)
                as commuter_trips
        ),
        all_trips - recorded_trips - inferred_trips as scaled_trips,
        all_trips - fare_trips as expansion_trips
    from query_table(totals)
)

select columns(lambda name: name not like '%trips'), columns('_trips$') / days, all_trips / days as trips
from parts inner join (select day_type, count(*) as days from complete_days group by day_type) using (day_type);

from per_day('zoned_totals')
