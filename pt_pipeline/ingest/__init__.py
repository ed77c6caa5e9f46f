"""Reading the files that agencies deliver, and accounting for every row."""
