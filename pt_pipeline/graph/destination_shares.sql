-- The batches' counts as the month's, with a row for every source that has a chain.
select
    destination_source,
    sum(chains) as chains,
    sum(chains) / sum(sum(chains)) over () as share,
    round(nullif(sum(percents), 0) / sum(chains) / 100, 3) as mean_confidence
from source_counts
group by destination_source
having sum(chains) > 0
