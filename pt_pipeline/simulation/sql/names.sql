-- How the simulator's numbers are spelled in files. -1 is none.
create temp macro stop_id_of(stop) as 'S' || (nullif(stop, -1) + 1);
create temp macro route_id_of(route) as 'R' || (route + 1);
create temp macro vehicle_id_of(vehicle) as 'V' || (nullif(vehicle, -1) + 1);
create temp macro card_id_of(card) as lpad(card::varchar, 16, '0');
create temp macro mode_of(vehicle) as if(vehicle = -1, 'metro', 'bus');
create temp macro card_type_of(kind) as getvariable('card_types')[kind + 1];
create temp macro time_of(seconds) as
    make_timestamp(epoch_us(getvariable('day')::timestamp) + nullif(seconds, -1)::bigint * 1000000);
