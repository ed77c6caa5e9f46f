select
    rider_id_of(card_id_of(card)) as rider_id,
    rider,
    getvariable('kinds')[kind + 1] as kind,
    card_type_of(kind) as card_type,
    is_commuter,
    home_lat,
    home_lon,
    if(has_anchor, anchor_lat, null) as anchor_lat,
    if(has_anchor, anchor_lon, null) as anchor_lon
from given
