"""Writing a city into a project folder: landing files as an agency would deliver them, and the truth."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from pt_pipeline.errors import UsageError
from pt_pipeline.folders import SETTINGS_FILE, SOURCES, TEMPLATE
from pt_pipeline.simulation.city import City
from pt_pipeline.simulation.fares import card_numbers
from pt_pipeline.simulation.fleet import Service, reader_clocks
from pt_pipeline.simulation.network import Network, degrees
from pt_pipeline.simulation.population import Riders, trait
from pt_pipeline.simulation.scenario import COUNTRY, TIMEZONE, Columns, Scenario
from pt_pipeline.simulation.writer import open_writer
from pt_pipeline.store.partitions import Store


def simulate(root: Path, scenario: Scenario, on_day: Callable[[date], None] | None = None) -> None:
    """Make `root` a project that holds the whole scenario. `on_day` hears of each day once it is written."""
    simulation = Simulation(root, scenario)
    for day in scenario.dates:
        simulation.write_day(day)
        if on_day:
            on_day(day)
    if scenario.survey_size:
        simulation.write_survey()


class Simulation:
    """A city that writes one day at a time. Making it writes the settings, the network and the riders."""

    def __init__(self, root: Path, scenario: Scenario) -> None:
        _claim(root, scenario)
        self._root, self._scenario, self._city = root, scenario, City(scenario)
        network = self._city.network
        with open_writer(root, scenario.start) as writer:
            writer.copy("stops", "landing/network/stops.csv", [_stops(network)])
            writer.copy("route_stops", "landing/network/route_stops.csv", _route_stops(network))
            riders = (_true_riders(network, riders) for riders in self._city.groups)
            writer.copy("true_riders", "truth/riders.parquet", riders)

    def write_day(self, day: date, truth: bool = True) -> int:
        """Write a day's fare records, GPS and, if wanted, truth. Returns the number of rides."""
        scenario, network = self._scenario, self._city.network
        service = Service(scenario, network, day)
        with open_writer(self._root, day) as writer:
            rides = writer.keep_rides(self._city.rides(service))
            writer.copy(f"afc_{scenario.layout}", f"landing/afc/afc_{day}.csv")
            if scenario.gps:
                writer.copy("gps", f"landing/gps/gps_{day}.csv", service.fixes())
            if truth:
                clocks = reader_clocks(scenario, network, day)._asdict()
                clocks["vehicle"] = np.arange(len(clocks["error"]))
                writer.copy("true_rides", f"truth/rides_{day}.parquet")
                writer.copy("true_visits", f"truth/visits_{day}.parquet", [service.visits()])
                writer.copy("true_clocks", f"truth/clocks_{day}.parquet", [clocks])
        return rides

    def write_survey(self, seed: int = 0) -> None:
        """Write the station survey that `seed` draws, in place of any other."""
        with open_writer(self._root, self._scenario.start) as writer:
            writer.copy("survey", "landing/survey/survey.csv", [self._city.survey(seed)])

    def respondents(self, seed: int = 0) -> pa.Table:
        """The usable answers of that survey, unwritten: `rider_id`, `is_commuter` and `survey_date`."""
        with open_writer(self._root, self._scenario.start) as writer:
            return writer.fetch("respondents", [self._city.survey(seed)])


def _claim(root: Path, scenario: Scenario) -> None:
    """Set the folder up, unless that would mix made-up riders with real ones or with another city's."""
    marker = root / "truth" / "scenario.txt"
    has_data = any(path.is_file() for path in root.glob("landing/**/[!.]*")) or Store(root).folder.exists()
    if has_data and not (marker.exists() and marker.read_text() == repr(scenario)):
        raise UsageError(f"{root} already holds other data. Simulate into a new or empty folder.")
    for folder in ["truth", *(f"landing/{source}" for source in SOURCES)]:
        (root / folder).mkdir(parents=True, exist_ok=True)
    marker.write_text(repr(scenario))
    settings = root / SETTINGS_FILE
    if not settings.exists() or settings.read_bytes() == TEMPLATE.read_bytes():
        settings.write_text(
            "simulated = true  # every rider is made up\n"
            f'timezone = "{TIMEZONE}"\nstart_date = {scenario.start}\nend_date = {scenario.dates[-1]}\n'
            f'country = "{COUNTRY}"\n'
        )


def _stops(network: Network) -> Columns:
    names = np.array([stop.name for stop in network.stops])
    return {"stop": np.arange(len(names)), "name": names, **degrees(network.stop_position)}


def _route_stops(network: Network) -> Iterator[Columns]:
    laps = [(route.stop, route.direction) for route in network.routes]
    laps += [(np.array(line + line[::-1]), np.repeat([0, 1], len(line))) for line in network.lines]
    for route, (stop, direction) in enumerate(laps):
        call = np.arange(len(stop))
        yield {"route": np.full_like(call, route), "direction": direction, "call": call, "stop": stop}


def _true_riders(network: Network, riders: Riders) -> Columns:
    return {
        "rider": riders.number,
        "card": card_numbers(riders.number),
        "kind": riders.kind,
        "is_commuter": trait("is_commuter")[riders.kind],
        "has_anchor": riders.usual_days.any(axis=1),
        **{
            f"{place}_{axis}": values
            for place, site in [("home", riders.home), ("anchor", riders.anchor)]
            for axis, values in degrees(network.site_position[site]).items()
        },
    }
