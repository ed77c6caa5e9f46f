-- Where most of a column's numbers of some length are not cards, one that is has the same digits by chance.
create or replace temp table cards_in_cells as
select delivery, field, cell, may_be_chance, false as is_own_place from suspects
window alike as (partition by field, strlen(cell), is_number)
qualify rider_id in (from cards) and (not may_be_chance or avg((rider_id in (from cards))::int) over alike >= 0.5)
union
select
    delivery, field, cell, false,
    field like '%_stop'
    and cell in (select unnest(getvariable('with_more')::text[]))
    and exists (from spelled where text = cell and rider_id_of(card) = rider)
from unusual_cells
where cell in (select unnest(getvariable('respelled')::text[]))
