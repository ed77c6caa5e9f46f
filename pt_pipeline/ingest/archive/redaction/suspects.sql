-- Of the values that are as long as a card number, those that are not plainly the column's own kind of id.
create or replace temp table suspects as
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

select delivery, field, cell, rider_id, is_number, rider_id = rider and not is_shared as is_own_card
from kinds
-- Stops and vehicles are shared by riders, and there are many. Short numbers are too often a card's by chance.
where (is_own_card or shared_alike < 10) and not (is_number and strlen(cell) < 8)
