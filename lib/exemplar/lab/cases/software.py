"""The versions that decide an answer. An approval lapses, and a finding is examined again, when one of them changes."""

from collections.abc import Mapping
from typing import Any

from exemplar.kinds.base import Kind
from exemplar.lab.examine.provenance import versions

CHANGES = {
    "features": "A release has changed how such items are measured.",
    "method": "A release has changed the method.",
    "rule": "A release has changed the rule that turns scores into a verdict.",
}


def software_of(kind: Kind, method: str | None) -> dict[str, str]:
    """Today's, under the names that a finding's provenance gives them. A comparison has no method."""
    today = {"features": str(kind.version), "rule": versions().get("rule", "")}
    if method is not None:
        today["method"] = str(kind.method(method).version) if method in kind.methods else "removed"
    return today


def software_then(made: Mapping[str, Any]) -> dict[str, str]:
    """Exemplar 0.2 did not number its rule."""
    return {"rule": ""} | {name: version for name, version in made["versions"].items() if name in CHANGES}
