"""What planners ask for: zones, matrices, loads, commutes, and where a direct bus would help."""
