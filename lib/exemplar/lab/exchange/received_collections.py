"""A collection from another home. Its references are read from their originals, so no sender's figure is trusted."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from exemplar.errors import InputError
from exemplar.kinds import load_kind
from exemplar.lab.exchange.manifest import CitedFile, Manifest, PackedCollection, Reference
from exemplar.lab.library.defaults import kept_options
from exemplar.lab.library.storing import Measured, measure
from exemplar.lab.measuring import Rereader, in_bulk, spelled
from exemplar.options import settle
from exemplar.records import File, Measurement, Progress, Source
from exemplar.store.collections import Collection
from exemplar.store.files import Originals


def received_collection(
    packed: PackedCollection,
    references: Sequence[Reference],
    name: str,
    listed: Manifest,
    originals: Originals,
    scratch: Path,
    notes: list[str],
    progress: Progress,
) -> Measured:
    """What was left out is said in `notes`."""
    settings = _settings(packed)
    if left_out := packed.settings.keys() - settings.keys():
        notes.append(f"These defaults of {packed.name} were not taken over: {', '.join(sorted(left_out))}.")
    whence = f"Received from {listed.sender}, where it was revision {packed.revision} of {packed.name}."
    collection = Collection(0, name, packed.kind, settings=settings, note=f"{packed.origin} {whence}".strip())
    return measure(collection, _sources(packed), _read(packed, references, originals), scratch, progress)


def unpacked_file(cited: CitedFile, originals: Originals) -> File:
    file = originals.file({"name": cited.name, "sha256": cited.sha256})
    if not file.path.is_file():
        raise InputError(f"it cites the file {cited.name}, which it does not hold")
    return file


def _settings(packed: PackedCollection) -> dict[str, Any]:
    """Those that are known here. One that names a pretrained model would have it fetched or opened, so it is left."""
    kind, settings = load_kind(packed.kind), {}
    for name in kind.methods if packed.settings else ():
        method = kind.method(name)
        usual = settle([*kind.options, *method.options], {})
        for key, option in kept_options(packed.kind, name).items():
            if key in packed.settings:
                value = option.convert(packed.settings[key])
                if method.weights(usual | {option.name: value}) == method.weights(usual):
                    settings[key] = value
    return settings


def _sources(packed: PackedCollection) -> list[Source]:
    options = {option.name: option for option in load_kind(packed.kind).source_columns}

    def checked(columns: Mapping[str, str]) -> dict[str, str]:
        return {
            name: spelled(options[name], text) if name in options else text for name, text in columns.items() if text
        }

    return [Source(label, checked(columns)) for label, columns in packed.sources.items()]


@in_bulk()
def _read(packed: PackedCollection, references: Sequence[Reference], originals: Originals) -> list[Measurement]:
    if not len(references) == len({each.id for each in references}) == packed.references:
        raise InputError(f"the references of {packed.name} are not the {packed.references:,} that its manifest states")
    rereader, read = Rereader(load_kind(packed.kind)), []

    @cache
    def files(*cited: tuple[str, str, str]) -> dict[str, File]:  # a table's rows all cite one file
        return {role: unpacked_file(CitedFile(name, sha256), originals) for role, name, sha256 in cited}

    for each in references:
        label = each.columns.get("label", "")
        if "file" not in each.files or not label.strip() or label not in packed.sources:
            raise InputError(f"reference {each.id} of {packed.name} has no file or no source")
        cited = files(*((role, file.name, file.sha256) for role, file in each.files.items()))
        columns = {name: text for name, text in each.columns.items() if text}
        read.append(rereader.read(Measurement(each.item, cited, columns, part=each.part, id=each.id), keep_item=True))
    return read
