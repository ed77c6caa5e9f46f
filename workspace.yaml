load_from:
  - python_module: pt_pipeline.definitions
