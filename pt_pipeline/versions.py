"""Versions of our own code, derived from its source, so that nobody has to remember to raise one."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from pt_pipeline.disk import checksum, short_hash, signature

PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^ *from pt_pipeline([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# The first holds the release's number. The second gathers every setting, and those count by their values.
_NOT_LOGIC = {PACKAGE / "__init__.py", PACKAGE / "settings" / "__init__.py"}


def code_version(source: str) -> str:
    """Of some source, of the modules that it imports, directly or not, and of their SQL and templates."""
    modules: set[Path] = set()
    waiting = set(_imported_by(source))
    while waiting:
        modules.add(module := waiting.pop())
        waiting |= _imports_of(module) - modules
    files = modules.union(*map(_files_beside, {module.parent for module in modules}))
    return short_hash(source, sorted(map(_digest, files)))


@functools.cache
def module_version(name: str) -> str:
    return code_version(f"from {name} import *")


def source_signature() -> str:
    """Changes when the installed source does, as after a `git pull`."""
    return short_hash([signature(path) for path in sorted(_files_in(PACKAGE, with_packages=True))])


def _imported_by(source: str) -> Iterator[Path]:
    for dotted, names in _IMPORT.findall(source):
        base = PACKAGE.joinpath(*dotted.split("."))
        candidates = [base.with_suffix(".py"), base / "__init__.py"]
        candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names)] if base.is_dir() else []
        yield from (path for path in candidates if path not in _NOT_LOGIC and path.is_file())


@functools.cache
def _imports_of(module: Path) -> frozenset[Path]:
    return frozenset(_imported_by(module.read_text(encoding="utf-8")))


@functools.cache
def _files_beside(package: Path) -> frozenset[Path]:
    files = _files_in(package, with_packages=False)
    return frozenset(path for path in files if path.suffix in (".sql", ".css", ".html", ".svg"))


def _files_in(folder: Path, with_packages: bool) -> Iterator[Path]:
    for path in folder.glob("[!.]*"):
        if path.is_file():
            yield path
        elif path.name != "__pycache__" and (with_packages or not (path / "__init__.py").exists()):
            yield from _files_in(path, with_packages)


_digest = functools.cache(checksum)
