-- Set aside each fix that a later delivery corrects. Two vehicles may share a number and a second, so a fix
-- somewhere else corrects only if its file replaced the other, the whole track moved, or it is another city's.
insert into set_aside
with rivals as (
    select
        old.delivery, old.row, old.time,
        new.overwrites = old.delivery as is_overwritten,
        (new.route_id <> old.route_id) is true as is_on_other_route,
        metres_between(old.lat, old.lon, new.lat, new.lon) as metres,
        count(*) over track >= 5
        and stddev_pop(new.lat - old.lat) over track + stddev_pop(new.lon - old.lon) over track < 2e-4
        and stddev_pop(old.lat) over track + stddev_pop(old.lon) over track > 1e-3 as has_track_moved
    from close_records as old
    join close_records as new
        on new.vehicle_id = old.vehicle_id and new.time = old.time
        and new.place > old.place
    window track as (partition by old.vehicle_id, old.delivery, new.delivery)
)

select distinct delivery, row, time, 'superseded' from rivals
where is_overwritten or has_track_moved or metres > 100000 or metres <= if(is_on_other_route, 1, 50);
