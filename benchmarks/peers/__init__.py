"""Other tools, installed into an environment of their own and timed by the scripts in this folder."""

import subprocess
import venv
from pathlib import Path

ENVIRONMENTS = Path(__file__).parents[2] / ".venv" / "peers"
PANDAS = {"urbantrips": "pandas<3"}


def time_peer(package: str, *arguments: object) -> float:
    """Run `time_<package>.py` with that package installed. It prints the seconds that the work took."""
    folder = ENVIRONMENTS / package
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True, clear=True)
        wanted = [package, "pyarrow", PANDAS.get(package, "pandas")]
        subprocess.run([folder / "bin/pip", "install", "--quiet", *wanted], check=True)
        (folder / "installed").touch()
    script = Path(__file__).with_name(f"time_{package}.py")
    printed = subprocess.check_output([folder / "bin/python", "-W", "ignore", script, *map(str, arguments)])
    return float(printed.split()[-1])
