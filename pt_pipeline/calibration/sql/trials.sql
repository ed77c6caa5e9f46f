-- The audit's trials, each with how far the restored stop lies from the recorded one.

create or replace temp table trials as
select
    getvariable('tests')[test + 1] as test,
    inference_case,
    restored.stop_id is not null as is_restored,
    recorded.stop_id in (restored.stop_id, restored.parent_station) as is_exact,
    if(is_exact, 0, round(metres_between(recorded.lat, recorded.lon, restored.lat, restored.lon))) as error_m,
    (error_m <= 400) is true as is_near
from coded_trials
inner join stop_codes as recorded on recorded.code = coded_trials.recorded
left join stop_codes as restored on restored.code = coded_trials.restored
-- A bus stop with no position is no measure of anything, since the one across the street has another id.
where recorded.lat is not null or getvariable('tests')[coded_trials.test + 1] = 'gate_exit';
