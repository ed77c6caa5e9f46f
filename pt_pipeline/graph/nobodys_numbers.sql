-- On a quiet day a shared number can pass for a person. One that is shared on a third of its days is nobody's.
create or replace temp table nobodys_numbers as
with shared as (select rider_id, count(*) as shared_days from shared_numbers group by rider_id)

select rider_id
from travel_chains join shared using (rider_id)
group by rider_id, shared_days
having 2 * shared_days >= count(distinct service_date);
