-- The month's adults, in the groups that the survey's evidence is about.
with working_travel as (
    select
        rider_id,
        bit_count(bit_or(1::ubigint << day(service_date)::ubigint)) as working_days,
        count(*) as working_journeys
    from travel_chains
    semi join (from service_days where status = 'complete' and is_working_day) using (service_date)
    where is_travel
    group by rider_id
),

adults as (
    select
        -- Rounded as the respondents' days are.
        len(list_filter(getvariable('band_days'), lambda start: start <= round(atd, 6))[2:]) as band,
        coalesce(is_unlike_respondents, false) as is_unlike,
        segment = 'commuter' as is_commuter,
        segment <> 'undetermined' as is_classified,
        -- Decimals add up to the same total in any order.
        if(is_classified, coalesce(commuter_probability, is_commuter::int), 0)::decimal(5, 4) as probability,
        chains,
        coalesce(working_days, 0) as working_days,
        coalesce(working_journeys, 0) as working_journeys
    from rider_segments
    inner join indicators using (rider_id)
    left join working_travel using (rider_id)
    where card_type = 'adult'
)

select
    is_unlike::int as is_unlike,
    band,
    (probability >= 0.5)::int as verdict,
    count(*) as adults,
    count_if(is_classified) as classified,
    count_if(is_commuter) as commuters,
    sum(probability) as expected,
    sum(chains * is_classified::int) as journeys,
    sum(chains * probability) as expected_journeys,
    sum(working_days * is_classified::int) as working_day_cards,
    sum(working_days * is_commuter::int) as commuter_cards,
    sum(working_journeys * is_classified::int) as working_day_journeys,
    sum(working_journeys * is_commuter::int) as commuter_journeys
from adults
group by is_unlike, band, verdict
