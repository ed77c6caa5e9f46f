"""Zones, and the journeys of an average day between them."""
