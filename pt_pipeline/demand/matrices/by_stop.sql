create or replace temp table stop_totals as
select day_type, period, purpose, origin_stop, destination_stop, ifnull(sum(columns('_trips$')), 0)
from (from whole_journeys union all by name from open_journeys)
group by day_type, period, purpose, origin_stop, destination_stop;

create or replace temp view zoned_totals as
select
    stop_totals.*,
    origin.zone as origin_zone,
    origin.zone_name as origin_zone_name,
    destination.zone as destination_zone,
    destination.zone_name as destination_zone_name
from stop_totals
left join stop_zones as origin on origin.stop_id = origin_stop
left join stop_zones as destination on destination.stop_id = destination_stop;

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
