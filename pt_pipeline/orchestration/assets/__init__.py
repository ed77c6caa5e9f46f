"""The pipeline's table of contents. Steps import their work when they run, so that planning stays quick."""
