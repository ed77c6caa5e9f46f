with banded as (
    select
        least(floor(commuter_probability::double * 5), 4) as band,
        commuter_probability::decimal(5, 4) as probability,
        is_commuter::int as commutes
    from predictions
)

select
    band / 5 as probability_from,
    (band + 1) / 5 as probability_to,
    count(*) as respondents,
    avg(probability) as predicted,
    avg(commutes) as observed,
    count(*) filter (commutes = 1 and probability >= 0.5) as commuters_right,
    count(*) filter (commutes = 1 and probability < 0.5) as commuters_missed,
    count(*) filter (commutes = 0 and probability >= 0.5) as others_mistaken,
    count(*) filter (commutes = 0 and probability < 0.5) as others_right
from banded
group by band
