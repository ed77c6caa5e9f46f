-- Of the values that are long enough to hold a card number, those that are not plainly the column's own ids.
create or replace temp table unusual_cells as
with kinds as (
    select
        *,
        rider_id_of(cell) as rider_id,
        regexp_full_match(cell, '[0-9]+') as is_number,
        count_if(is_shared) over (
            partition by field, strlen(cell), is_number, regexp_matches(cell, '[0-9]'), contains(cell, ' ')
        ) as shared_alike
    from long_cells
)

select
    delivery, field, cell, rider_id, rider, is_number,
    is_number and strlen(cell) < 12 and field <> 'detail'
    and (rider_id = rider and not is_shared) is not true as may_be_chance
from kinds
-- Stops and vehicles are shared by riders, and there are many. Short numbers are too often a card's by chance.
where (shared_alike < 10 or (rider_id = rider and not is_shared) or (is_number and strlen(cell) >= 12))
    and not (is_number and strlen(cell) < 8);

create or replace temp table suspects as
from unusual_cells where list_contains(getvariable('card_lengths')::int[], strlen(cell));

-- These may have a card number within them, or in another spelling. Shifted rows are few.
create or replace temp table odd_cells as
select distinct cell from unusual_cells
where not is_number and regexp_matches(cell, '\p{Nd}');
