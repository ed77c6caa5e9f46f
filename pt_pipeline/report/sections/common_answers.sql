-- The commonest answers of each class to the first questions, in the order "under 25", "25 to 39".
with classes as (
    select question, answer, 'commuter' as segment, commuters as respondents, share_of_commuters as share
    from survey_demographics
    union all
    select question, answer, 'non_commuter', non_commuters, share_of_non_commuters
    from survey_demographics
)

select question, answer, segment, share, format('{:.0f}%', 100 * share) as label
from classes
where respondents >= getvariable('min_group_riders')
qualify dense_rank() over (order by question) <= getvariable('questions_shown')
    and row_number() over (partition by question, segment order by share desc, answer) <= getvariable('answers_shown')
order by question, try_cast(regexp_extract(answer, '\d+') as double), answer similar to '\d.*', answer, segment
