"""The coordinate systems of Chinese maps, which put one place up to 1.4 km from where GPS does.

A position here is a complex number of degrees: its longitude, plus its latitude times i.
"""

import numpy as np
from numpy import cos, pi, sin

SYSTEMS = ("WGS 84", "GCJ-02", "BD-09")

KRASOVSKY_RADIUS_M, KRASOVSKY_ECCENTRICITY_SQUARED = 6_378_245.0, 0.006693421622965943


def is_in_china(position: complex) -> bool:
    """Whether the position is within the box outside which all three systems agree."""
    return 72 < position.real < 138 and 1 < position.imag < 56


def convert(positions: np.ndarray, source: str, target: str) -> np.ndarray:
    """The positions in another of `SYSTEMS`, to about a metre."""
    steps = (_wgs_to_gcj, _gcj_to_bd)
    start, end = SYSTEMS.index(source), SYSTEMS.index(target)
    for step in steps[start:end]:
        positions = step(positions)
    for step in reversed(steps[end:start]):
        # A step has no formula for its inverse, but shifts nearby points almost alike.
        guess = 2 * positions - step(positions)
        positions = guess + positions - step(guess)
    return positions


def _wgs_to_gcj(positions: np.ndarray) -> np.ndarray:
    x, y = positions.real - 105, positions.imag - 35
    ripple = 20 * sin(6 * pi * x) + 20 * sin(2 * pi * x)
    east_waves = 20 * sin(pi * x) + 40 * sin(pi * x / 3) + 150 * sin(pi * x / 12) + 300 * sin(pi * x / 30)
    north_waves = 20 * sin(pi * y) + 40 * sin(pi * y / 3) + 160 * sin(pi * y / 12) + 320 * sin(pi * y / 30)
    east = 300 + x + 2 * y + 0.1 * (x * x + x * y + abs(x) ** 0.5) + (ripple + east_waves) * 2 / 3
    north = -100 + 2 * x + 3 * y + 0.2 * (y * y + x * y / 2 + abs(x) ** 0.5) + (ripple + north_waves) * 2 / 3

    lat = np.radians(positions.imag)
    flattening = 1 - KRASOVSKY_ECCENTRICITY_SQUARED * sin(lat) ** 2
    parallel_m = KRASOVSKY_RADIUS_M * cos(lat) / flattening**0.5
    meridian_m = KRASOVSKY_RADIUS_M * (1 - KRASOVSKY_ECCENTRICITY_SQUARED) / flattening**1.5
    return positions + np.degrees(east / parallel_m) + 1j * np.degrees(north / meridian_m)


def _gcj_to_bd(positions: np.ndarray) -> np.ndarray:
    radius = abs(positions) + 0.00002 * sin(positions.imag * pi * 3000 / 180)
    angle = np.angle(positions) + 0.000003 * cos(positions.real * pi * 3000 / 180)
    return radius * np.exp(1j * angle) + (0.0065 + 0.006j)
