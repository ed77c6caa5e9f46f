-- Each class's answers to the first questions, in the order "under 25", "25 to 39".
with classes as (
    select question, answer, 'commuter' as segment, commuters as respondents, share_of_commuters as share
    from survey_demographics
    union all
    select question, answer, 'non_commuter', non_commuters, share_of_non_commuters
    from survey_demographics
)

select question, answer, segment, respondents, share
from classes
qualify dense_rank() over (order by question) <= getvariable('questions_shown')
order by question, try_cast(regexp_extract(answer, '\d+') as double), answer similar to '\d.*', answer, segment
