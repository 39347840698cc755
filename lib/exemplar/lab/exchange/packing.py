"""Writing a collection, or a case with all that its findings rest on, to one file."""

import hashlib
import json
import time
import zipfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec

from exemplar.errors import InputError
from exemplar.lab.cases.cases import case
from exemplar.lab.cases.profile import profile
from exemplar.lab.doubts import packing_note
from exemplar.lab.exchange import manifest
from exemplar.lab.exchange.manifest import CaseEvent, CitedFile, Manifest, PackedCollection, Reference
from exemplar.lab.home import Lab
from exemplar.lab.references import StoredReferences
from exemplar.records import File, Progress, quiet
from exemplar.store import audit, collections, measurements
from exemplar.store.collections import Collection, to_json
from exemplar.store.files import replacing


def pack_collection(lab: Lab, collection: str, file: str | Path, *, progress: Progress = quiet) -> Path:
    """Write the references in use, their originals and the collection's kind, origin and settings to a new file."""
    lab.require("curator")
    now, parcel = lab.collection(collection), _Parcel(lab, file)
    parcel.add_collection(now)
    return parcel.write(now.name, progress, collection=now.id)


def pack_case(lab: Lab, number: str, file: str | Path, *, progress: Progress = quiet) -> Path:
    """Write a case to a new file, with its originals and each collection as it was when a finding was made on it."""
    found, parcel = case(lab, number), _Parcel(lab, file)
    for name, revision in sorted(found.collections):
        parcel.add_collection(lab.collection(name, revision), cited_as=name)
    events = [CaseEvent(each.time, each.actor, each.action, dict(each.data)) for each in found.record]
    parcel.add_record(manifest.CASE, events)
    parcel.hashes |= found.hashes
    parcel.case, parcel.sender = found.number, found.received_from or parcel.sender
    return parcel.write(f"case {found.number}", progress)


class _Parcel:
    """What is to be written."""

    def __init__(self, lab: Lab, file: str | Path) -> None:
        self.lab, self.target = lab, Path(file).resolve()
        if self.target.exists():
            raise InputError("this file exists; choose another name", str(file))
        self.sender = " ".join(profile(lab).name.split())[:200] or lab.user.name
        self.case: str | None = None
        self.collections: list[PackedCollection] = []
        self.records: dict[str, bytes] = {}
        self.hashes: set[str] = set()

    def add_record(self, member: str, rows: Sequence[object]) -> None:
        self.records[member] = to_json(msgspec.to_builtins(rows)).encode()
        if len(self.records[member]) > manifest.LARGEST_RECORD:
            raise InputError("this is too large for one packed file; hand over a backup instead")

    def add_collection(self, collection: Collection, cited_as: str = "") -> None:
        if collection.measurements > manifest.MOST_REFERENCES:
            raise InputError(f"a packed collection may have at most {manifest.MOST_REFERENCES:,} references")
        with self.lab.database.connect() as connection:
            rows, sources = measurements.select(connection, collection), collections.sources(connection, collection)
        held, stored = measurements.decode(rows, self.lab.originals), StoredReferences(self.lab, collection)
        stored.with_features(held)
        doubted = {each.id for each in stored.doubts}
        references = [
            Reference(each.item, each.part, dict(each.columns), _cited(each.files), each.id)
            for each in held
            if each.id not in doubted
        ]
        self.add_record(manifest.references_member(len(self.collections)), references)
        self.hashes |= {file.sha256 for each in references for file in each.files.values()}
        self.collections.append(
            PackedCollection(
                name=cited_as or collection.name,
                kind=collection.kind,
                revision=collection.revision,
                origin=f"{collection.note} {packing_note(stored.doubts)}".strip(),
                settings=dict(collection.settings),
                instruments=sorted({name for each in references if (name := each.columns.get("instrument"))}),
                sources={label: dict(source.columns) for label, source in sources.items()},
                references=len(references),
            )
        )

    def write(self, subject: str, progress: Progress, collection: int | None = None) -> Path:
        lab, hashes = self.lab, sorted(self.hashes)
        digests = {member: hashlib.sha256(content).hexdigest() for member, content in self.records.items()}
        digests |= {manifest.original_member(sha256): sha256 for sha256 in hashes}
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        listed = Manifest(manifest.FORMAT, version("exemplar"), self.sender, now, self.case, self.collections, digests)
        with (
            replacing(self.target) as partial,
            zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
        ):
            archive.writestr(manifest.MANIFEST, json.dumps(msgspec.to_builtins(listed), ensure_ascii=False, indent=1))
            for member, content in self.records.items():
                archive.writestr(member, content)
            for done, sha256 in enumerate(hashes):
                progress(done / len(hashes), "Copying originals")
                file = lab.originals.require_sound(lab.originals.file({"name": sha256, "sha256": sha256}))
                archive.write(file.path, manifest.original_member(sha256), zipfile.ZIP_STORED)
        if lab.database.writable:
            summary = f"as {self.target.name}, SHA-256 {File('', self.target).sha256}"
            with lab.database.transaction():
                audit.record(lab.database, lab.user.name, "pack", subject, summary, collection=collection)
        return self.target


def _cited(files: Mapping[str, File]) -> dict[str, CitedFile]:
    return {role: CitedFile(file.name, file.sha256) for role, file in files.items()}
