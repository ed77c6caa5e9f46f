"""Seconds for trackintel to cluster the stays in a Parquet file into each user's locations."""

import sys
import time

import geopandas as gpd
import pandas as pd
import trackintel as ti

stays = pd.read_parquet(sys.argv[1])
points = gpd.points_from_xy(stays.lon, stays.lat, crs="EPSG:4326")
staypoints = ti.Staypoints(gpd.GeoDataFrame(stays[["user_id", "started_at", "finished_at"]], geometry=points))
began = time.perf_counter()
staypoints.generate_locations(epsilon=500, num_samples=1, agg_level="user", n_jobs=2)
print(time.perf_counter() - began)
