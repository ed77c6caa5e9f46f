"""Working on a stream of batches with several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def in_threads(work: Callable[[Batch], Result], batches: Iterable[Batch], threads: int) -> Iterator[Result]:
    """As `Executor.map`, which would fetch every batch before it gave a result."""
    begun = deque[Future[Result]]()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            begun.append(pool.submit(work, batch))
            if len(begun) > 2 * threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
