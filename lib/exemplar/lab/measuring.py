"""From measurements to their features, on every core or on a cluster."""

import gc
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from exemplar.errors import ExemplarError, InputError, UnstatedError
from exemplar.kinds.base import Kind
from exemplar.learning.cores import worker_count
from exemplar.options import Option
from exemplar.readers.encodings import ANY, ENCODING
from exemplar.readers.spectra.curves import EVERY
from exemplar.records import Extractor, Features, File, Measurement, Progress

if TYPE_CHECKING:
    from distributed import Client

Item = Measurement | InputError

ANSWERS = ("date_order", "decimal_mark", "sheet", "column", "byte_order")  # to the readers' questions


@contextmanager
def in_bulk() -> Iterator[None]:
    """While a great many lasting objects are made, the garbage collector would take as long as the work."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def checked(kind: Kind, measurement: Measurement) -> Measurement:
    """With the kind's columns checked and spelled one way."""
    columns = measurement.columns
    for name, spell in _spellers(type(kind)):
        try:
            if name in columns and (text := spell(columns[name])) != columns[name]:
                columns = {**columns, name: text}
        except InputError as error:
            raise blame(measurement, error.cause) from None
    return measurement if columns is measurement.columns else replace(measurement, columns=columns)


@cache
def _spellers(kind: type[Kind]) -> list[tuple[str, Callable[[str], str]]]:
    """A table repeats its dates and names many times."""
    spellers: dict[str, Callable[[str], str]] = {each.name: each.spelled for each in kind.yes_no_columns}
    spellers |= {option.name: partial(spelled, option) for option in (*kind.columns, *kind.source_columns)}
    return [(name, lru_cache(maxsize=50_000)(spell)) for name, spell in spellers.items()]


def spelled(option: Option, text: str) -> str:
    value = replace(option, many=False).convert(text)
    return (
        f"{value:.12g}" if isinstance(value, float) else ("no", "yes")[value] if isinstance(value, bool) else str(value)
    )


def blame(measurement: Measurement, cause: str) -> InputError:
    if measurement.item == measurement.specimen and measurement.part and measurement.files and not measurement.id:
        return InputError(cause, measurement.file.name, f"row {measurement.part}")
    return InputError(cause, measurement.item)


def reading_columns(kind: Kind, measurement: Measurement) -> list[tuple[str, str]]:
    """Those that change how it is read. One that states its default changes nothing."""
    columns = measurement.columns
    return [(name, columns[name]) for name, default in _defaults(type(kind)) if columns.get(name, default) != default]


@cache
def _defaults(kind: type[Kind]) -> list[tuple[str, str | None]]:
    return [(each.name, None if each.default is None else spelled(each, str(each.default))) for each in kind.columns]


def content_of(kind: Kind, measurement: Measurement) -> str:
    """A hash that copies of one reading share. A table row is its values, in whatever file they came."""
    text = repr(reading_columns(kind, measurement)).encode()
    if features := measurement.features:
        for name in sorted(features):
            text += name.encode() + features[name].astype(np.float32).tobytes()
    else:
        hashes = sorted((role, file.sha256) for role, file in measurement.files.items())
        text += repr((hashes, measurement.part)).encode()
    return hashlib.sha256(text).hexdigest()[:32]


class Rereader:
    """Finds measurements in their files again, reading each file once."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._read: dict[object, dict[int | None, Measurement] | InputError] = {}

    def read(self, measurement: Measurement, *, keep_item: bool = False) -> Measurement:
        """The measurement as its kind's `read` now gives it, with the columns that it already has."""
        try:
            parts = self._parts(measurement)
        except UnstatedError as question:
            if not question.implied or question.column in measurement.columns:
                raise
            answered = replace(measurement, columns={**measurement.columns, question.column: question.implied})
            return self.read(answered, keep_item=keep_item)
        if not (found := parts.get(measurement.part) or self._parts(measurement, EVERY).get(measurement.part)):
            raise InputError("that part of its file is not read as a measurement", measurement.item)
        return replace(measurement, item=measurement.item if keep_item else found.item, features=found.features)

    def is_passed_over(self, measurement: Measurement) -> bool:
        """Whether one that was read would not be taken from its file today, as a white panel's column is not."""
        return measurement.part not in self._parts(measurement)

    def _parts(self, measurement: Measurement, column: str = "") -> dict[int | None, Measurement]:
        answers = [measurement.columns.get(name) for name in ANSWERS]
        key = *measurement.files.values(), *reading_columns(self._kind, measurement), *answers, column
        if key not in self._read:
            # Its label and its part are settled, so neither the encoding nor the other columns need a question.
            settled = {ENCODING: ANY, "column": column or measurement.columns.get("column", "all")}
            given = Measurement(measurement.file.name, measurement.files, {**measurement.columns, **settled})
            try:
                self._read[key] = {each.part: each for each in self._kind.read(given) if isinstance(each, Measurement)}
            except InputError as error:
                self._read[key] = error
        if isinstance(found := self._read[key], InputError):
            raise found.with_traceback(None)
        return found


def extract(
    extractor: Extractor, measurements: Sequence[Measurement], progress: Progress, cluster: str = ""
) -> Iterator[Features | InputError]:
    """Each measurement's features, in order, a few at a time so that memory stays flat."""
    if not measurements:
        return
    run = partial(_attempt, extractor.run)
    with ExitStack() as stack:
        each_of: Callable[[Sequence[Measurement]], Iterable[Features | InputError]]
        if cluster:
            each_of, step = partial(_on_cluster, stack.enter_context(_client(cluster)), run), 64
        elif len(measurements) > 1 and (workers := worker_count(len(measurements))) > 1:
            from threadpoolctl import threadpool_limits

            stack.enter_context(threadpool_limits(1, "blas"))  # its own threads would fight with these
            each_of, step = partial(stack.enter_context(ThreadPoolExecutor(workers)).map, run), 8 * workers
        else:
            each_of, step = partial(map, run), 1
        for start in range(0, len(measurements), step):
            progress(start / len(measurements), f"Measuring {start + 1:,} of {len(measurements):,}")
            yield from each_of(measurements[start : start + step])


def described(extractor: Extractor, items: Iterable[Item], progress: Progress, *, extend: bool = False) -> list[Item]:
    """The items with this extractor's features. Unless they are to `extend` others, a table row keeps its own."""
    done = list(items)
    wanted = {n: each for n, each in enumerate(done) if isinstance(each, Measurement) and (extend or not each.features)}
    for (index, each), found in zip(wanted.items(), extract(extractor, list(wanted.values()), progress), strict=True):
        done[index] = found if isinstance(found, InputError) else replace(each, features={**each.features, **found})
    return done


def _attempt(run: Callable[[Measurement], Features], measurement: Measurement) -> Features | InputError:
    try:
        return run(measurement)
    except InputError as error:
        if not error.file or (error.file == measurement.file.name and not error.place):
            error.file = measurement.item
        return error


def _on_cluster(
    client: "Client", run: Callable[[Measurement], Features | InputError], measurements: Sequence[Measurement]
) -> list[Features | InputError]:
    sent = {file: file.path.read_bytes() for each in measurements for file in each.files.values()}
    tasks = [partial(_afar, run, each, [sent[file] for file in each.files.values()]) for each in measurements]
    return client.gather([client.submit(task, pure=False) for task in tasks])


def _afar(
    run: Callable[[Measurement], Features | InputError], measurement: Measurement, contents: Sequence[bytes]
) -> Features | InputError:
    """A cluster's worker shares no disk with the home, so the files travel with the work."""
    with TemporaryDirectory() as folder:
        files: Mapping[str, File] = {
            role: File(file.name, Path(folder, str(index)))
            for index, (role, file) in enumerate(measurement.files.items())
        }
        for file, content in zip(files.values(), contents, strict=True):
            file.path.write_bytes(content)
        return run(replace(measurement, files=files))


def _client(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise ExemplarError("a cluster needs the cluster extra; install it with: pip install '.[cluster]'") from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ExemplarError(f"no Dask scheduler answers at {address}") from error
