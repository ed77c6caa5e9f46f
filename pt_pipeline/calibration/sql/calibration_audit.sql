with trials as (
    select
        getvariable('tests')[test + 1] as test,
        restored.stop_id is not null as is_restored,
        recorded.stop_id in (restored.stop_id, restored.parent_station) as is_exact,
        if(is_exact, 0, round(metres_between(recorded.lat, recorded.lon, restored.lat, restored.lon))) as error_m
    from coded_trials
    inner join stop_codes as recorded on recorded.code = coded_trials.recorded
    left join stop_codes as restored on restored.code = coded_trials.restored
    -- A stop that the stop list cannot place is no measure of anything.
    where recorded.lat is not null
)

select
    test,
    count(*) as hidden,
    count(*) filter (is_restored) as restored,
    count(*) filter (is_exact) as exact,
    count(*) filter (error_m <= 400) as within_400_m,
    restored / hidden as coverage,
    exact / nullif(restored, 0) as exact_share,
    avg(error_m) as mean_error_m
from trials
group by test
