"""Taking in a packed file. All of it is checked and measured in a scratch folder, and then stored in one step."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from exemplar.errors import InputError, UnstatedError
from exemplar.lab.cases.cases import check_open, find_case
from exemplar.lab.exchange import manifest
from exemplar.lab.exchange.manifest import CaseEvents, Manifest, References, Versioned, read_json, shaped
from exemplar.lab.exchange.received_cases import received_events, store_case
from exemplar.lab.exchange.received_collections import received_collection
from exemplar.lab.home import Lab, Scratch
from exemplar.lab.library.storing import store
from exemplar.readers import archives
from exemplar.records import File, Progress, quiet
from exemplar.store import collections
from exemplar.store.collections import check_name
from exemplar.store.database import DATABASE, ORIGINALS
from exemplar.store.files import Originals, writing


@dataclass(frozen=True)
class Unpacked:
    collections: tuple[str, ...]  # by their names here
    case: str  # empty where the file held only a collection
    sender: str  # as the file says
    sha256: str  # of the file, to hold against what the sender says that they sent
    notes: tuple[str, ...] = ()


def unpack(lab: Lab, file: str | Path, *, name: str | None = None, progress: Progress = quiet) -> Unpacked:
    """Add a packed collection or case, whole or not at all. `name` gives it another name or number here."""
    lab.require("curator")
    lab.database.require_writable()
    packed, scratch = File(Path(file).name, Path(file)), Scratch(lab)
    if not packed.path.is_file():
        raise InputError("there is no such file", str(file))
    try:
        with writing(lab.home):
            return _unpack(lab, packed, (name or "").strip(), scratch.path, progress)
    except UnstatedError as question:
        if question.column == "name":
            raise
        raise InputError(f"{question}; nothing was added", packed.name) from None  # only its sender could answer
    except InputError as error:
        cause = error.cause if error.file == packed.name else error
        raise InputError(f"{cause}; nothing was added", packed.name) from None


def _unpack(lab: Lab, packed: File, name: str, scratch: Path, progress: Progress) -> Unpacked:
    progress(0, "Unpacking")
    (folder := scratch / "members").mkdir()
    archives.unpack(packed, folder)
    listed = _read_manifest(folder)
    number, names = _names(lab, listed, name)
    _check_members(folder, listed, progress)
    originals, measured, notes = Originals(folder / ORIGINALS), [], list[str]()
    for index, each in enumerate(listed.collections):
        references = shaped(_member(folder, manifest.references_member(index)), References, "a list of references")
        (staged := scratch / str(index)).mkdir()
        measured.append(received_collection(each, references, names[index], listed, originals, staged, notes, progress))
    hashes, events = {sha256 for each in measured for sha256 in each.hashes}, None
    if number:
        sent = shaped(_member(folder, manifest.CASE), CaseEvents, "the case")
        events = received_events(sent, number, listed, names, originals)
        hashes |= events.hashes
    summary = f"from {listed.sender}, as {packed.name}, SHA-256 {packed.sha256}"
    _keep(lab, originals, hashes, progress)
    with lab.database.transaction():
        _names(lab, listed, name)  # a colleague may have taken one meanwhile
        for each_measured in measured:
            store(lab.database, each_measured, lab.user.name, "receive", summary)
        if events:
            store_case(lab, events, summary)
    return Unpacked(tuple(names), number, listed.sender, packed.sha256, tuple(notes))


def _read_manifest(folder: Path) -> Manifest:
    if (folder / DATABASE).exists():
        raise InputError("this is a backup of a whole home, which `exemplar restore` brings back")
    if not (folder / manifest.MANIFEST).is_file():
        raise InputError("this is not a packed collection or case; a ZIP of references is added by an import")
    data = read_json(folder / manifest.MANIFEST)
    if shaped(data, Versioned, "its manifest").format != manifest.FORMAT:
        raise InputError("this was packed by a newer Exemplar; upgrade to open it")
    listed = shaped(data, Manifest, "its manifest")
    if not listed.case and len(listed.collections) != 1:
        raise InputError("its manifest lists neither a case nor one collection")
    return listed


def _check_members(folder: Path, listed: Manifest, progress: Progress) -> None:
    """A name in the manifest is only compared with those that were unpacked, and never used as a path."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    del found[manifest.MANIFEST]
    if missing := listed.sha256.keys() - found.keys():
        raise InputError(f"its manifest lists {min(missing)}, which it does not hold")
    for done, (member, path) in enumerate(found.items()):
        progress(done / len(found), "Checking hashes")
        if member not in listed.sha256:
            raise InputError(f"it holds {member}, which its manifest does not list")
        sha256 = File(member, path).sha256
        is_original = member.startswith(f"{ORIGINALS}/")
        if sha256 != listed.sha256[member] or (is_original and member != manifest.original_member(sha256)):
            raise InputError(f"{member} was altered after it was packed")


def _member(folder: Path, member: str) -> object:
    if not (folder / member).is_file():
        raise InputError(f"it lacks {member}")
    return read_json(folder / member)


def _names(lab: Lab, listed: Manifest, name: str) -> tuple[str, list[str]]:
    """The case's number here, if there is a case, and each collection's name."""
    taken = [*lab.collections(), *lab.collections(retired=True)]
    if not listed.case:
        name = check_name(name or listed.collections[0].name)
        if collections.named(taken, name):
            raise UnstatedError(f"there is already a collection {name}; give this one another name", column="name")
        return "", [name]
    check_open(None, number := name or listed.case.strip(), "")
    names = [check_name(f"{each.name[:60]} (case {number}, revision {each.revision})") for each in listed.collections]
    if len(set(map(collections.folded, names))) < len(names):
        names = [f"{each} {place}" for place, each in enumerate(names, 1)]
    if find_case(lab, number) or any(collections.named(taken, each) for each in names):
        raise UnstatedError(f"there is already a case {number}; give this one another number", column="name")
    return number, names


def _keep(lab: Lab, unpacked: Originals, hashes: Iterable[str], progress: Progress) -> None:
    for done, sha256 in enumerate(listed := sorted(hashes)):
        progress(done / len(listed), "Keeping originals")
        lab.originals.keep(unpacked.file({"name": sha256, "sha256": sha256}))
