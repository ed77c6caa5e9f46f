-- Every stop of each edition of the network.
with candidates as (
    select * from judged_stops join editions_with_clashes using (delivery)
    where outcome is null
    -- A corrected feed still places the stops that its correction dropped, which past rides may name.
    qualify not is_corrected or rank = max(rank) over (partition by valid_from, stop_id)
),

named as (
    select
        * replace (
            own_id(stop_id, label, clashing) as stop_id,
            own_id(parent_station, label, clashing) as parent_station,
            [own_id(id, label, clashing) for id in transfers_to] as transfers_to
        ),
        list_contains(clashing, stop_id) is true as is_ambiguous,
        if(list_contains(clashing, stop_id), [stop_id], []) as feed_ids
    from candidates
)

-- A stop list gives the position, and the feed still says what else the stop is called.
select
    stop_id, name, lat, lon, parent_station, zone, is_ambiguous, valid_from, valid_to,
    arg_max(stop_code, rank) over same_id as stop_code,
    nullif(list_concat(feed_ids, arg_max(entrance_ids, rank) over same_id), []) as other_ids,
    arg_max(transfers_to, rank) over same_id as transfers_to
from named
window same_id as (partition by valid_from, stop_id)
qualify row_number() over (partition by valid_from, stop_id order by lat is null, rank desc) = 1
