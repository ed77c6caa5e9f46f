-- A row per activity band, and one without a band for all adults.
--
-- A station survey mostly meets frequent riders, so it is held against like riders only: a stratum is an
-- activity band and a verdict. Each stratum's respondents bound its share (Wilson), and the distances from the
-- model's share to those bounds add in squares (MOVER). A stratum without respondents could be anything.
with adults as (
    select
        band_of(atd) as days_from,
        segment,
        is_unlike_respondents,
        chains,
        -- Decimals add up to the same total in any order.
        case segment
            when 'commuter' then coalesce(commuter_probability, 1)
            when 'non_commuter' then coalesce(commuter_probability, 0)
        end::decimal(5, 4) as probability
    from rider_segments
    inner join indicators using (rider_id)
    where card_type = 'adult'
),

strata as (
    select
        days_from,
        segment,
        is_unlike_respondents,
        count(*) as adults,
        count(probability) as classified,
        sum(probability) as expected,
        sum(chains) filter (probability is not null) as journeys,
        sum(chains * probability) as expected_journeys
    from adults
    group by days_from, segment, is_unlike_respondents
),

surveyed as (
    select
        band_of(atd) as days_from,
        if(commuter_probability >= 0.5, 'commuter', 'non_commuter') as segment,
        false as is_unlike_respondents,
        count(*) as respondents,
        pow(sum(weight), 2) / sum(weight * weight) as n,  -- Kish's effective sample size
        sum(weight * is_commuter::int) / sum(weight) as observed,
        1.96::double as z,
        (observed * n + z * z / 2) / (n + z * z) as centre,
        z * sqrt(n * observed * (1 - observed) + z * z / 4) / (n + z * z) as reach
    from model_predictions
    where getvariable('method') = 'model'
    group by days_from, segment
),

bounded as (
    select
        strata.*,
        -- greatest and least skip nulls, which leaves 0 and 1 as the bounds where nobody was surveyed.
        greatest(expected - classified * greatest(centre - reach, 0), 0) as may_fall,
        greatest(classified * least(centre + reach, 1) - expected, 0) as may_rise
    from strata
    left join surveyed using (days_from, segment, is_unlike_respondents)
),

totals as (
    select
        days_from,
        coalesce(sum(adults), 0) as adults,
        coalesce(sum(classified), 0) as classified,
        coalesce(sum(classified) filter (segment = 'commuter'), 0) as commuters,
        sum(expected) as expected,
        if(getvariable('method') = 'model', sqrt(sum(pow(may_fall, 2))), null) as may_fall,
        if(getvariable('method') = 'model', sqrt(sum(pow(may_rise, 2))), null) as may_rise,
        coalesce(sum(journeys), 0) as journeys,
        sum(expected_journeys) as expected_journeys
    from bounded
    group by rollup (days_from)
)

select
    getvariable('method') as method,
    days_from,
    adults,
    classified,
    commuters,
    round(expected / classified, 6) as share,
    round((expected - may_fall) / classified, 6) as share_low,
    round((expected + may_rise) / classified, 6) as share_high,
    journeys,
    round(expected_journeys / nullif(journeys, 0), 6) as journey_share,
    (select coalesce(sum(respondents), 0) from surveyed where days_from = totals.days_from) as respondents
from totals
