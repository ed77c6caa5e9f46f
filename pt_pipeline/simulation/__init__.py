"""A made-up city that writes landing files and, apart from them, the truth. No other part reads the truth.

Throughout, a position is a complex number of metres (east + north * 1j), a time is seconds after the
service day's midnight, and riders, stops, routes and vehicles are numbered from 0, with -1 for none.
"""

from pt_pipeline.simulation.files import Simulation, simulate
from pt_pipeline.simulation.scenario import Scenario

__all__ = ["Scenario", "Simulation", "simulate"]
