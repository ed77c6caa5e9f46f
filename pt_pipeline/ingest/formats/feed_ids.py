"""Whether the feeds in one zip can be read as one, which they can unless an id means two things."""

from collections import defaultdict

from pt_pipeline.errors import DataError
from pt_pipeline.ingest.formats.table import Table

IDENTITIES = {
    "stops": ("stop_id", "stop_lat", "stop_lon"),
    "routes": ("route_id", "route_short_name", "route_long_name", "route_type"),
    "trips": ("trip_id",),
    "calendar": ("service_id", "start_date", "end_date", "monday", "tuesday", "wednesday", "thursday",
                 "friday", "saturday", "sunday"),
    "calendar_dates": ("service_id", "date", "exception_type"),
}  # fmt: skip
"""Each table's id, and the columns in which feeds that share one must agree. No trip may be shared."""


def require_agreement(name: str, tables: list[Table]) -> None:
    if name not in IDENTITIES:
        return
    key, *details = IDENTITIES[name]
    known: dict[str, set[tuple]] = {}
    for table in tables:
        meanings = defaultdict(set)
        for chunk in table.chunks():
            for row in chunk.drop_columns(["row", "fault"]).rename_columns(table.columns).to_pylist():
                if row.get(key):
                    meanings[row[key]].add(tuple(map(row.get, details)))
        for shared in sorted(known.keys() & meanings.keys()):
            if not details or known[shared] != meanings[shared]:
                raise DataError(f"two of its feeds use the {key} {shared} differently. Unpack it.")
        known |= meanings
