"""The pipeline as Dagster runs it: steps, the planner that finds the stale ones, and their assets."""
