"""From rides to journeys, and the days on which they can be counted."""
