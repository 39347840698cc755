"""What a packed file holds, as types that its contents are checked against.

exemplar-manifest.json   a `Manifest`, with the SHA-256 of every other member
references-N.json        the `Reference`s of its Nth collection
case.json                the `CaseEvent`s of its case, if it has one
originals/ab/abc...      each file that those cite, under its SHA-256
"""

import json
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from exemplar.errors import InputError

FORMAT = 1
MANIFEST, CASE = "exemplar-manifest.json", "case.json"
MOST_COLLECTIONS, MOST_REFERENCES, MOST_EVENTS = 100, 1_000_000, 10_000
LARGEST_RECORD = 1_000_000_000  # bytes of one JSON member

Name = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*\Z")]
Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
Time = Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\Z")]
Number = Annotated[int, Meta(ge=1, lt=2**31)]
Shape = TypeVar("Shape")


class CitedFile(Struct):
    name: str
    sha256: Sha256


class Reading(Struct):
    item: str
    part: Annotated[int, Meta(ge=0, lt=2**31)] | None
    columns: dict[str, str]
    files: dict[str, CitedFile]


class Reference(Reading):
    id: Number  # findings cite references by it


class PackedCollection(Struct):
    name: Name
    kind: Name
    revision: Number
    origin: str  # the collection's note
    settings: dict[str, Any]
    instruments: list[str]
    sources: dict[str, dict[str, str]]  # each one's columns, by label
    references: Annotated[int, Meta(ge=0, le=MOST_REFERENCES)]


class CaseEvent(Struct):
    time: Time
    actor: str
    action: Name
    data: dict[str, Any]


class Versioned(Struct):
    format: int


class Manifest(Versioned):
    software: str
    sender: Name  # as the file says; nothing proves it
    time: Time
    case: Name | None
    collections: Annotated[list[PackedCollection], Meta(max_length=MOST_COLLECTIONS)]
    sha256: dict[str, Sha256]  # by member


References = Annotated[list[Reference], Meta(max_length=MOST_REFERENCES)]
CaseEvents = Annotated[list[CaseEvent], Meta(min_length=1, max_length=MOST_EVENTS)]


def references_member(index: int) -> str:
    return f"references-{index + 1}.json"


def original_member(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def shaped(data: object, shape: type[Shape], what: str) -> Shape:
    try:
        return msgspec.convert(data, shape)
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{what} is not as Exemplar writes it: {error}") from None


def read_json(path: Path) -> Any:
    if path.stat().st_size > LARGEST_RECORD:
        raise InputError(f"{path.name} is larger than the {LARGEST_RECORD // 10**9} GB that it may be")
    try:
        data = json.loads(path.read_bytes())  # msgspec would refuse an infinite score
        json.dumps(data, ensure_ascii=False).encode()  # half of a surrogate pair is no text
    except (ValueError, RecursionError):
        raise InputError(f"{path.name} is not sound JSON") from None
    return data
