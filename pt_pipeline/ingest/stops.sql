-- Every stop of each edition of the network.
select stop_id, name, lat, lon, parent_station, zone, valid_from, valid_to
from judged_stops join editions using (delivery)
where outcome is null
qualify row_number() over (partition by valid_from, stop_id order by lat is null, rank desc) = 1
