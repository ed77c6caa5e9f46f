-- Which of the network's stops each stop of the fares means. It may be given by its id, its code or its name.

create or replace temp macro name_key(name) as regexp_replace(lower(nfc_normalize(name)), '[^\pL\pM\pN]+', '', 'g');

create or replace temp table stop_matches as
with named as materialized (
    select mode, route_id, spelled, count(*) as rows, count_if(is_boarding) as boardings, row_number() over () as mention
    from (
        select mode, route_id, board_stop as spelled, true as is_boarding from routed_fares
        union all
        select mode, route_id, alight_stop as spelled, false as is_boarding from routed_fares
    )
    where spelled is not null
    group by mode, route_id, spelled
),

-- Spellings are numbered in the order in which they are preferred.
spelt as (
    select mention, 1 as spelling, stop_id from named join stops on stop_id = spelled
    union all
    select mention, 1, stop_id from named join (select stop_id, unnest(other_ids) as spelled from stops) using (spelled)
    union all
    select mention, 2, stop_id from named join stops on stop_code = spelled
    union all
    select mention, 3, stop_id from named join stops on nullif(name_key(name), '') = name_key(spelled)
),

served as (
    select distinct unnest([stop_id, parent_station]) as stop_id, route_id, route_name, mode
    from route_stops join stops using (stop_id) left join route_patterns using (route_id, pattern)
),

candidates as (
    select
        mention, named.mode, named.route_id, spelling, stop_id,
        ifnull(bool_or(named.route_id in (served.route_id, served.route_name)), false) as is_on_route,
        ifnull(bool_or(is_gated(served.mode) = is_gated(named.mode)), false)::integer
        + ifnull(bool_or(served.mode = named.mode), false)::integer as mode_fit
    from spelt join named using (mention) left join served using (stop_id)
    group by all
),

-- One stop's code is often another's id, so a route's stops are all read the way that puts most of them on it,
-- and failing that the way that finds most of their mode's. A few codes that match by chance are not taken.
mode_fits as (
    select mode, spelling, count(distinct mention) / any_value(mentions) as share
    from candidates join (select mode, count(*) as mentions from named group by mode) using (mode)
    group by mode, spelling
),

route_fits as (
    select mode, route_id, spelling, count(distinct mention) filter (is_on_route) as on_route
    from candidates
    group by mode, route_id, spelling
),

chosen as (
    select mode, route_id, spelling
    from route_fits join mode_fits using (mode, spelling)
    where on_route > 0 or spelling <> 2 or share >= 0.5
    qualify row_number() over (partition by mode, route_id order by on_route desc, share desc, spelling) = 1
),

likeliest as (
    select mention, stop_id
    from candidates left join chosen
        on (chosen.mode, chosen.route_id, chosen.spelling)
            is not distinct from (candidates.mode, candidates.route_id, candidates.spelling)
    where chosen.spelling is not null or candidates.spelling = 3
    qualify rank() over (partition by mention order by chosen.spelling is null, is_on_route desc, mode_fit desc) = 1
),

-- Several that are close are the kerbs of one place, between which the ride itself may yet choose.
settled as (
    select
        mention,
        min(stop_id) = max(stop_id) as is_sole,
        min(ifnull(parent_station, stop_id)) = max(ifnull(parent_station, stop_id)) as is_station,
        metres_between(min(lat), min(lon), max(lat), max(lon)) <= 300 as is_one_place,
        min(stop_id) as first, max(stop_id) as last, min(parent_station) as station
    from likeliest join stops using (stop_id)
    group by mention
)

select
    mode, route_id, spelled, rows, boardings,
    case when is_sole then first when is_station then station when is_one_place then first else spelled end as stop_id,
    if(not is_sole and is_station is not true and is_one_place, last, null) as other_kerb
from named left join settled using (mention);

create or replace temp view respellings as from stop_matches where stop_id <> spelled or other_kerb is not null;
