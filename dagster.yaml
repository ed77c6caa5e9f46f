# For a bare `dagster dev` in this folder. `pt-pipeline ui` keeps its own instance in the project.
telemetry:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2
