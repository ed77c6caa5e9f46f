"""The table of contents of the pipeline. Steps import their work when they run, so that planning stays quick."""
