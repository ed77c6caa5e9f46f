-- A row per activity band, and one without a band for all adults.
--
-- A station survey mostly meets frequent riders, so it is held against like riders: a stratum is an activity
-- band and a verdict. Its own respondents, and a few borrowed from other bands, bound its share (Wilson), and
-- the interval adds up the distances from the model's share to those bounds.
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

respondents as (
    select
        band_of(atd) as band,
        if(commuter_probability >= 0.5, 'commuter', 'non_commuter') as verdict,
        weight,
        is_commuter::int as commutes
    from model_predictions
    where getvariable('method') = 'model'
),

evidence as (
    select
        days_from,
        segment,
        is_unlike_respondents,
        pow(sum(weight), 2) / sum(weight * weight) as effective_size,  -- Kish
        if(band = days_from, effective_size, least(effective_size, getvariable('borrowed_respondents'))) as size,
        size * weighted_avg(commutes, weight) as commuting
    from strata
    inner join respondents on verdict = segment and not is_unlike_respondents
    -- Borrow only from bands where the verdict is harder to get right: that the daily riders whom the model
    -- calls commuters are so says nothing for its weekly ones.
    where if(verdict = 'commuter', band <= days_from, band >= days_from)
    group by days_from, segment, is_unlike_respondents, band = days_from
),

wilson as (
    select
        days_from,
        segment,
        is_unlike_respondents,
        1.96::double as z,
        sum(size) as n,
        sum(commuting) as k,
        (k + z * z / 2) / (n + z * z) as centre,
        z * sqrt(k * (n - k) / nullif(n, 0) + z * z / 4) / (n + z * z) as reach
    from evidence
    group by days_from, segment, is_unlike_respondents
),

bounded as (
    select
        strata.*,
        reach is null as is_unknown,
        -- greatest and least skip nulls, which leaves 0 and 1 as the bounds where there is no evidence.
        greatest(expected - classified * greatest(centre - reach, 0), 0) as may_fall,
        greatest(classified * least(centre + reach, 1) - expected, 0) as may_rise
    from strata
    left join wilson using (days_from, segment, is_unlike_respondents)
),

totals as (
    select
        days_from,
        coalesce(sum(adults), 0) as adults,
        coalesce(sum(classified), 0) as classified,
        coalesce(sum(classified) filter (segment = 'commuter'), 0) as commuters,
        sum(expected) as expected,
        -- A survey with too many commuters lifts every stratum at once, so falls add in full. Rises add in
        -- squares (MOVER), except where there is no evidence at all.
        sum(may_fall) as may_fall,
        sqrt(sum(if(is_unknown, 0, pow(may_rise, 2)))) + sum(if(is_unknown, may_rise, 0)) as may_rise,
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
    if(method = 'model', round(abs(expected - may_fall) / classified, 6), null) as share_low,
    if(method = 'model', round((expected + may_rise) / classified, 6), null) as share_high,
    journeys,
    round(expected_journeys / nullif(journeys, 0), 6) as journey_share,
    (select count(*) from respondents where band = days_from) as respondents
from totals
