"""Seconds for fastmob to put the stays in a Parquet file into each user's grid cells."""

import sys
import time

import pandas as pd
from fastmob import Staypoints

staypoints = Staypoints(pd.read_parquet(sys.argv[1]), uid_col="user_id", lat_col="lat", lng_col="lon")
began = time.perf_counter()
staypoints.generate_user_locations(epsilon_km=0.5)
print(time.perf_counter() - began)
