"""The simulated months on which `benchmarks.model` measures."""
