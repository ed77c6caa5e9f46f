"""Names that `demand` takes from here. They live in `pt_pipeline.arrays`."""

from pt_pipeline.arrays import UNKNOWN, Ints

__all__ = ["UNKNOWN", "Ints"]
