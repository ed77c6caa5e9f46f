-- The pairs of stations between which a feed designates a transfer, each pair as one number.
with stations as (select stop_id, coalesce(parent_station, stop_id) as station_id from stops),

numbers as (select distinct station_id, station from stop_numbers join stations using (stop_id)),

transfers as (
    select coalesce(parent_station, stop_id) as from_station, unnest(transfers_to) as stop_id from stops
)

select distinct (origin.station << 32) + destination.station as pair
from transfers
join stations using (stop_id)
join numbers as origin on origin.station_id = from_station
join numbers as destination on destination.station_id = stations.station_id
where origin.station <> destination.station
