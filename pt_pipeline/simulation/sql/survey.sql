select
    card_id_of(card) as card_id,
    is_commuter,
    getvariable('day') + days_in::integer as survey_date,
    * exclude (card, is_commuter, days_in, is_usable)
from given
