with given as (
    select
        question,
        -- Rare answers are pooled, which also keeps names, phone numbers and free text out of the report.
        if(
            count(distinct rider_id) over (partition by question, answer) >= getvariable('min_group_riders'),
            answer,
            '(other)'
        ) as answer,
        is_commuter
    from answers
    inner join survey_join using (month, rider_id)
    where not list_contains(getvariable('scale_items')::varchar[], question)
),

counted as (
    select
        question,
        answer,
        count(*) filter (is_commuter) as commuters,
        count(*) filter (not is_commuter) as non_commuters
    from given
    group by question, answer
)

select
    question,
    answer,
    commuters,
    non_commuters,
    commuters / nullif(sum(commuters) over each_question, 0) as share_of_commuters,
    non_commuters / nullif(sum(non_commuters) over each_question, 0) as share_of_non_commuters
from counted
window each_question as (partition by question)
qualify bool_or(answer <> '(other)') over each_question
