"""Turning a table's projected coordinates into degrees, before its cells are read as usual."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyproj import Transformer

from pt_pipeline.ingest.formats.files import Table


class InDegrees:
    """A table whose pairs of easting and northing columns hold WGS 84 longitudes and latitudes instead."""

    def __init__(self, table: Table, crs: str, pairs: list[tuple[int, int]]) -> None:
        self._table, self._pairs = table, pairs
        self._transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._table, name)

    def chunks(self) -> Iterator[pa.Table]:
        for chunk in self._table.chunks():
            for pair in self._pairs:
                east, north = (_numbers(chunk[position]) for position in pair)
                # What is no position stays as it is, to be found empty or rejected. 0, 0 means no fix.
                is_position = np.abs(east) + np.abs(north) > 0
                for position, degrees in zip(pair, self._transformer.transform(east, north), strict=True):
                    cells = pc.if_else(is_position, pa.array(degrees).cast(pa.string()), chunk[position])
                    chunk = chunk.set_column(position, chunk.column_names[position], cells)
            yield chunk


def _numbers(cells: pa.ChunkedArray) -> np.ndarray:
    return pd.to_numeric(pc.replace_substring(cells, ",", ".").to_pandas(), errors="coerce").to_numpy(float)
