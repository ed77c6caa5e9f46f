"""The city as a whole: made once, and then asked for any of its days."""

from collections.abc import Iterator

import numpy as np

from pt_pipeline.simulation.diary import Diary
from pt_pipeline.simulation.fares import record
from pt_pipeline.simulation.fleet import Service, fleet_numbers, reader_clocks
from pt_pipeline.simulation.network import Network
from pt_pipeline.simulation.planner import Planner
from pt_pipeline.simulation.population import Places, draw_riders
from pt_pipeline.simulation.scenario import Columns, Scenario
from pt_pipeline.simulation.survey import draw_survey
from pt_pipeline.simulation.travel import Travellers

GROUP_RIDERS = 100_000  # simulated at a time


class City:
    """A scenario's network and riders. It writes nothing."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.network = Network(scenario)
        self._planner = Planner(self.network)
        self._places = Places(scenario, self.network)
        self.groups = [
            draw_riders(scenario, self.network, self._places, range(scenario.riders)[first:][:GROUP_RIDERS])
            for first in range(0, scenario.riders, GROUP_RIDERS)
        ]
        self.kind = np.concatenate([riders.kind for riders in self.groups])
        self._survey_days = [day for day in scenario.dates[:31] if day.month == scenario.start.month]
        self._uncounted = {(day, riders.number[0]) for day in self._survey_days for riders in self.groups}
        self._journeys = np.zeros(scenario.riders, int)

    def rides(self, service: Service) -> Iterator[Columns]:
        """The day's true rides beside their fare records, a group of riders at a time."""
        scenario, day = self.scenario, service.day
        clocks, numbers = reader_clocks(scenario, self.network, day), fleet_numbers(scenario, self.network)
        for riders in self.groups:
            part = day, riders.number[0]
            rng = scenario.random("travel", *part)
            travellers = Travellers(
                rng, self.network, self._planner, service, riders, self.scenario.next_stop_share
            )
            Diary(scenario, self._places, riders, travellers, day).live()
            rides = travellers.rides()
            if part in self._uncounted:
                self._uncounted.remove(part)
                np.add.at(self._journeys, rides["rider"][rides["stage"] == 1], 1)
            rides["kind"] = self.kind[rides["rider"]]
            yield rides | record(scenario.random("fares", *part), scenario, rides, clocks, numbers)

    def survey(self, seed: int) -> Columns:
        """A survey of the first month's riders. Days of it that have not been simulated yet are run now."""
        for day in {day for day, _ in self._uncounted}:
            for _ in self.rides(Service(self.scenario, self.network, day)):
                pass
        answers = draw_survey(self.scenario, seed, self.kind, self._journeys)
        days = self.scenario.random("survey dates", seed).integers(
            0, len(self._survey_days), len(answers["card"])
        )
        return {"days_in": days, **answers}
