select stop_id_of(stop) as stop_id, name, lat, lon
from given
