select
    rider_id_of(card_id_of(card)) as rider_id,
    is_commuter,
    getvariable('day') + days_in::integer as survey_date
from given
where is_usable
