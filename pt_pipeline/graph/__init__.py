"""From a month of journeys to each rider's travel graph and indicators."""
