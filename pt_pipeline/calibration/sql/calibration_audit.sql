select
    test,
    count(*) as hidden,
    count(*) filter (is_restored) as restored,
    count(*) filter (is_exact) as exact,
    count(*) filter (is_near) as within_400_m,
    restored / hidden as coverage,
    exact / nullif(restored, 0) as exact_share,
    -- With no positions, only the exact stops have an error, and their mean would flatter.
    if(count(error_m) = restored, avg(error_m), null) as mean_error_m
from trials
group by test
