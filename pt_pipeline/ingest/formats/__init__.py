"""From bytes to cells: delimited text, Parquet, spreadsheets, and the zips and folders that hold a feed."""
