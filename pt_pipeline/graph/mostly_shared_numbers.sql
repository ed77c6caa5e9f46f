-- On a quiet day a shared number can pass for a person. One that is shared on a third of its days
-- is therefore left out for the whole month.
with shared as (select rider_id, count(*) as shared_days from shared_numbers group by rider_id)

select rider_id
from travel_chains join shared using (rider_id)
group by rider_id, shared_days
having 2 * shared_days >= count(distinct service_date)
