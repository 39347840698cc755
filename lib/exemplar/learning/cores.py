"""Work that Python's one thread at a time would hold back, spread over processes."""

from collections.abc import Callable, Iterable, Iterator
from multiprocessing import parent_process
from typing import Any, TypeVar

Done = TypeVar("Done")

WORKER_BYTES = 2_000_000_000  # the most that one piece of work takes


def worker_count(pieces: int) -> int:
    """As many as the cores and the free memory allow."""
    import joblib
    import psutil

    return int(max(1, min(joblib.cpu_count(), psutil.virtual_memory().available // WORKER_BYTES, pieces)))


def in_processes(work: Callable[..., Done], pieces: Iterable[tuple[Any, ...]], most: int) -> Iterator[Done]:
    """The result for each tuple of arguments, in order, from at `most` so many workers, which start no others."""
    if most < 2 or parent_process():
        return (work(*piece) for piece in pieces)
    import joblib

    parallel = joblib.Parallel(worker_count(most), "loky", return_as="generator", max_nbytes=None, batch_size=1)
    done: Iterator[Done] = parallel(joblib.delayed(work)(*piece) for piece in pieces)
    return done
