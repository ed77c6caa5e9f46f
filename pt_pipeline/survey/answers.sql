-- A row per question answered. Of a card's questionnaires in one month, the latest counts.
with latest as (
    select date_trunc('month', survey_date)::date as month, rider_id, answers
    from survey
    qualify row_number() over (partition by month, rider_id order by survey_date desc, answers::varchar) = 1
),

entries as (
    select month, rider_id, unnest(map_keys(answers)) as question, trim(unnest(map_values(answers))) as answer
    from latest
)

select month, rider_id, question, answer, try_cast(answer as double) as rating
from entries
where answer <> ''
