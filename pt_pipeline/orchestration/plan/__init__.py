"""Steps, their versions, and what is stale. Nothing here knows Dagster."""
