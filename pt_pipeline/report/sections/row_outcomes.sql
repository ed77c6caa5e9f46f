with outcomes as (
    select source, outcome, count(distinct file) as files, sum(rows) as total
    from row_ledger
    where rows > 0
    group by source, outcome
)

select
    case source when 'afc' then 'Fare records' when 'gps' then 'GPS' when 'network' then 'Network' else 'Survey' end
        as "Source",
    replace(outcome, '_', ' ') as "Outcome",
    files as "Files",
    total as "Rows",
    total / sum(total) over (partition by source) as "Share of source"
from outcomes
order by source, outcome <> 'kept', total desc, outcome
