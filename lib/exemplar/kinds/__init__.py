"""The kinds of evidence. Each is loaded on first use, so that no command pays for another kind's imports."""

from functools import cache
from pkgutil import resolve_name

from exemplar.errors import InputError
from exemplar.kinds.base import Kind
from exemplar.records import Task

KINDS = {
    "paper": "exemplar.kinds.paper.kind:Paper",
    "spectrum": "exemplar.kinds.spectrum.kind:Spectrum",
    "wood": "exemplar.kinds.wood.kind:Wood",
    "rock": "exemplar.kinds.rock.kind:Rock",
    "signature": "exemplar.kinds.signature.kind:Signature",
}


@cache
def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group="exemplar.kinds")}


def kind_names() -> list[str]:
    return list(KINDS | _installed())


@cache
def load_kind(name: str) -> Kind:
    target = KINDS.get(name) or _installed().get(name)
    if target is None:
        raise InputError(f"there is no kind '{name}'; the kinds are {', '.join(kind_names())}")
    kind: Kind = resolve_name(target)()
    return kind


def kind_for(task: Task) -> str:
    """The first kind that supports a task."""
    return next(name for name in kind_names() if task in load_kind(name).tasks)
