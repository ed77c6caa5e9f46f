"""Compiling with Numba, whose own cache misses a change to a kernel that is called from another file."""

import functools
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from pt_pipeline.disk import short_hash
from pt_pipeline.versions import PACKAGE, code_version


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function on its first call, to run without the interpreter's lock."""
    folder, theirs = _cache_folder(function.__module__.split(".")[1]), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = theirs


def subroutine(function: Callable[..., Any]) -> Any:
    """A kernel that makes no array, and so need not count references to those it is given, which is slow."""
    return kernel(function, _nrt=False)


def inlined(function: Callable[..., Any]) -> Any:
    return kernel(function, inline="always")


@functools.cache
def _cache_folder(package: str) -> str:
    """Named after the source of the package's kernels, and outside the install, which may be read-only."""
    sources = (path.read_text(encoding="utf-8") for path in sorted((PACKAGE / package).rglob("*.py")))
    version = short_hash([code_version(source) for source in sources if "pt_pipeline.kernels" in source])
    caches = numba.config.CACHE_DIR or os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    try:
        (folder := Path(caches, "pt_pipeline", f"{package}-{version}")).mkdir(parents=True, exist_ok=True)
    except OSError:  # an account with no home compiles afresh in each process
        return _scratch().name
    return str(folder)


_scratch = functools.cache(tempfile.TemporaryDirectory)
