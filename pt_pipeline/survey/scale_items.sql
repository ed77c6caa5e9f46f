-- Questions that look like one rating scale: small whole numbers that run to the same top.
with ratings as (
    select question, max(rating) as top
    from answers
    group by question
    having bool_and(coalesce(rating between 0 and 10 and rating = round(rating), false))
        and count(distinct rating) >= 3
)

select question
from (select question, top, count(*) over (partition by top) as items from ratings)
where items >= 3
qualify rank() over (order by items desc, top desc) = 1
order by question
