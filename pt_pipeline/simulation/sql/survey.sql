select
    card_id_of(card) as card_id,
    is_commuter,
    getvariable('start') + day::integer as survey_date,
    * exclude (card, is_commuter, day, is_usable)
from given
