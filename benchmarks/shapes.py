"""The same month of rides, delivered in awkward shapes."""

import gzip
import shutil
from itertools import islice
from pathlib import Path

from benchmarks.cities import RIDES_PER_RIDER_ON_AN_AVERAGE_DAY, add_settings, fare_files, new_city
from benchmarks.measuring import time_run


def a_file_a_day(root: Path) -> None:
    """The shape that the others are measured against."""


def one_file(root: Path) -> None:
    first, *others = fare_files(root)
    with first.open("a") as whole:
        for file in others:
            with file.open() as lines:
                whole.writelines(islice(lines, 1, None))
            file.unlink()


def a_thousand_files(root: Path) -> None:
    split_files(root, parts=34)


def split_files(root: Path, parts: int) -> None:
    for file in fare_files(root):
        header, *rows = file.read_text().splitlines(keepends=True)
        for part in range(parts):
            file.with_stem(f"{file.stem}_{part}").write_text(header + "".join(rows[part::parts]))
        file.unlink()


def gzipped(root: Path) -> None:
    for file in fare_files(root):
        file.with_suffix(".csv.gz").write_bytes(gzip.compress(file.read_bytes(), compresslevel=3))
        file.unlink()


def gbk(root: Path) -> None:
    for file in fare_files(root):
        file.write_text(file.read_text().replace(",adult,", ",普通卡,"), encoding="gbk")
    add_settings(root, '[[afc]]\nencoding = "gbk"\ncolumns.card_type.values = { "普通卡" = "adult" }')
    add_settings(root, 'columns.card_type.default = "other"')


def one_card_with_many_rides(root: Path) -> None:
    for file in fare_files(root):
        header, *rows = file.read_text().splitlines(keepends=True)
        shared = ["0000000000000001," + row.partition(",")[2] for row in rows[:1000]]
        file.write_text(header + "".join(shared + rows[1000:]))


def shapes(root: Path, rides: int) -> None:
    """A month with that many rides in all, delivered in shapes that were not tuned for."""
    riders = int(rides / 30 / RIDES_PER_RIDER_ON_AN_AVERAGE_DAY)
    for layout in ("rides", "taps"):
        simulation, scenario = new_city(root / layout, 8, riders=riders, layout=layout)
        for day in scenario.dates:
            simulation.write_day(day, truth=False)
    for reshape in (a_file_a_day, one_file, a_thousand_files, gzipped, gbk, one_card_with_many_rides):
        reshape(shutil.copytree(root / "rides", root / reshape.__name__))
        _time(root / reshape.__name__)
    _time(root / "taps")


def _time(root: Path) -> None:
    timing = time_run(root)
    print(
        f"  {root.name.replace('_', ' '):25} {timing.seconds:6.1f} s, of which reading files "
        f"{timing.within('deliveries'):5.1f} s; {timing.peak_gb():.1f} GB",
        flush=True,
    )
    shutil.rmtree(root)
