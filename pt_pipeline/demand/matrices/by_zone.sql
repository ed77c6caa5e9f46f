create or replace temp view zone_totals as
select day_type, period, purpose, columns('_zone'), sum(columns('_trips$')) from zoned_totals group by all;

from per_day('zone_totals')
