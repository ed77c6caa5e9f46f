"""Building one partition, within the memory budget. Nothing here knows Dagster."""
