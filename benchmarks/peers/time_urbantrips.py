"""Seconds for UrbanTrips to go from a CSV of located boardings to trips with inferred destinations."""

import json
import os
import sys
import time
from pathlib import Path

import pandas as pd
from urbantrips.carto import carto, routes
from urbantrips.datamodel import legs, transactions, trips
from urbantrips.destinations import destinations
from urbantrips.geo import geo
from urbantrips.utils import utils

H3_RESOLUTION, WALK_M = 8, 1000
COLUMNS = {
    f"{name}_trx": name
    for name in ("id", "fecha", "id_tarjeta", "modo", "id_linea", "interno", "latitud", "longitud")
} | {"orden_trx": "no_order", "factor_expansion": None}

taps = Path(sys.argv[1])
os.chdir(taps.parent)
utils.create_directories()
lines = pd.read_csv(taps).drop_duplicates("id_linea")[["id_linea", "modo"]]
lines.assign(nombre_linea=lines.id_linea).to_csv("data/data_ciudad/lines.csv", index=False)
settings = {
    "nombres_variables_trx": COLUMNS,
    "nombre_archivo_informacion_lineas": "lines.csv",
    "lineas_contienen_ramales": False,
    "modos": {"autobus": "bus", "metro": "metro"},
    "resolucion_h3": H3_RESOLUTION,
    "filtro_latlong_bbox": {"minx": -180, "miny": -90, "maxx": 180, "maxy": 90},
}
Path("configs/configuraciones_generales.yaml").write_text(json.dumps(settings))
utils.create_db()
routes.process_routes_metadata()

began = time.perf_counter()
transactions.create_transactions(False, str(taps), COLUMNS, "%Y-%m-%d %H:%M:%S", False, None, None, None)
legs.create_legs_from_transactions(
    {"criterio": "fecha_completa", "ventana_viajes": 120, "ventana_duplicado": 5}
)
carto.update_stations_catchment_area(geo.get_h3_buffer_ring_size(H3_RESOLUTION, WALK_M))
destinations.infer_destinations()
trips.rearrange_trip_id_same_od()
trips.create_trips_from_legs()
print(time.perf_counter() - began)
