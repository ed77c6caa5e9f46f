"""What the names of files say of them."""

import re

_NOT_DATA = re.compile(
    r"""[.~].* | __macosx | _success | thumbs\.db | desktop\.ini | readme(\..*)?
    | .*(~ | \.(part|partial|filepart|crdownload|tmp|temp|swp|bak|lock|md|pdf|md5|sha1|sha256|crc))""",
    re.IGNORECASE | re.VERBOSE,
)


def is_data(name: str) -> bool:
    return not _NOT_DATA.fullmatch(name)


def is_feed(names: list[str]) -> bool:
    """Whether a folder with these files is an unpacked GTFS feed."""
    return "stops.txt" in names and ("stop_times.txt" in names or "agency.txt" in names)
