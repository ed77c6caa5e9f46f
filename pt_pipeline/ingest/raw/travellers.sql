-- Whose ride each record is. Nothing says which of many strangers a tap-off belongs to, and their tap-ons
-- already count them.
insert into set_aside
select delivery, row, time, 'anonymous_exit' from strangers anti join set_aside using (delivery, row)
qualify is_tap and board_time is null and count(board_time) over (partition by rider_id, mode) > 0;

create temp view fares as
select
    distinct_records.* replace (ifnull(passengers, 1) as passengers, is_transfer is true as is_transfer),
    ifnull(companion, 0) as companion,
    case
        when rider_id = getvariable('no_card') then 'no_card'
        when is_shared(rider_id) then 'shared_number'
        when companion > 0 then 'companion'
        else 'holder'
    end as traveller,
    is_tap and rider_id <> getvariable('no_card') and not is_shared(rider_id) as needs_pairing
from distinct_records left join companions using (delivery, row);
