"""Stop visits from GPS, reader clock errors, and rides with their stops and times restored."""
