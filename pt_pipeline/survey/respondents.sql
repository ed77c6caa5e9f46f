-- A row per card and month in which it answered, with its indicators if it was seen.
with answered as (
    select
        date_trunc('month', survey_date)::date as month,
        rider_id,
        bool_and(is_commuter) = bool_or(is_commuter) as is_consistent,
        bool_and(is_commuter) as is_commuter,
        max(weight) as given_weight
    from survey
    where survey.is_commuter is not null
    group by month, rider_id
),

weighted as (
    select
        month,
        rider_id,
        is_consistent,
        is_commuter,
        -- Weights may be in the thousands, so a blank is an ordinary weight for its wave rather than 1.
        coalesce(given_weight, median(given_weight) over (partition by month), 1) as weight
    from answered
)

select weighted.*, riders.* exclude (month, rider_id)
from weighted
left join riders using (month, rider_id)
