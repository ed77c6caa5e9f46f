"""How the service is used: loads, commutes, transfers, and where a direct bus would help."""
