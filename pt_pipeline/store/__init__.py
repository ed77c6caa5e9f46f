"""Tables on disk: one DuckDB file per table and partition, and the views over them."""
