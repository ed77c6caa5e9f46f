select
    (select max(method) from rider_segments) as method,
    (select bool_or(is_borrowed) from rider_segments) as is_borrowed,
    coalesce(earlier.segment, 'absent') as previous_segment,
    coalesce(later.segment, 'absent') as segment,
    count(*) as riders
from previous_rider_segments as earlier
full join rider_segments as later using (rider_id)
where exists (from previous_rider_segments) and exists (from rider_segments)
group by earlier.segment, later.segment
