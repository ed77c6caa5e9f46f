with consistent as (from respondents where is_consistent),

stages (position, stage, label, reached) as (
    values
        (1, 'questionnaires', 'Questionnaires', (select count(*) from survey)),
        (2, 'answered', 'Said whether they commute', (select count(is_commuter) from survey)),
        (3, 'distinct', 'Counted once per card and month', (select count(*) from respondents)),
        (4, 'consistent', 'Gave no conflicting answer', (select count(*) from consistent)),
        (5, 'card_found', 'Card seen in that month', (select count(card_type) from consistent)),
        (6, 'adult', 'Adult card', (select count(*) from consistent where card_type = 'adult')),
        (7, 'travelled', 'Travel that can be judged', (select count(*) from consistent where is_classifiable))
)

select
    position,
    stage,
    label,
    reached as respondents,
    coalesce(lag(reached) over (order by position) - reached, 0) as lost
from stages
