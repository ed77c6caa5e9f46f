"""Seconds for transbigdata to find stop visits, given Parquet files of fixes and of routes' stops."""

import sys
import time

import geopandas as gpd
import pandas as pd
import transbigdata as tbd
from shapely import LineString

fixes, route_stops = pd.read_parquet(sys.argv[1]), pd.read_parquet(sys.argv[2])
seconds = 0.0
for route, calls in route_stops.sort_values("sequence").groupby("route_id"):
    stops = gpd.GeoDataFrame(calls, geometry=gpd.points_from_xy(calls.lon, calls.lat), crs="EPSG:4326")
    line = gpd.GeoDataFrame(geometry=[LineString(stops.geometry)])
    own = fixes[fixes.route_id == route]
    began = time.perf_counter()
    tbd.busgps_arriveinfo(own, line, stops, col=["vehicle_id", "time", "lon", "lat", "stop_id"])
    seconds += time.perf_counter() - began
print(f"\n{seconds}")
