-- Each edition's deliveries, with the ids that its feeds give to different places. A stop list overrules them.
create or replace temp view editions_with_clashes as
with clashes as (
    select valid_from, stop_id
    from judged_stops join editions using (delivery)
    where outcome is null and not is_corrected
    group by valid_from, stop_id
    having min(scope) <> 0
        and metres_between(min(lat), min(lon), max(lat), max(lon)) > if(min(name) <> max(name), 250, 1000)
),

listed as (select valid_from, list(stop_id) as clashing from clashes group by valid_from)

select editions.*, clashing from editions left join listed on listed.valid_from is not distinct from editions.valid_from;

create or replace temp macro own_id(id, label, clashing) as if(list_contains(clashing, id), label || ':' || id, id);
