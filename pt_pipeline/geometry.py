"""The size of the earth, which every measure of distance shares."""

import math

METRES_PER_DEGREE = 111_195
EARTH_RADIUS_M = math.degrees(METRES_PER_DEGREE)
