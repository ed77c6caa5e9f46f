"""Starting runs: the instance, workers on this machine, and the cluster."""
