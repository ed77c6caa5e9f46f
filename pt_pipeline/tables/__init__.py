"""Every table's declaration: one module per stage of the pipeline, in the terms of `schema`."""
