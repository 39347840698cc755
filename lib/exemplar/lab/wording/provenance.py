"""What produced a finding."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, cast

from exemplar.lab.wording.text import cell_text
from exemplar.records import CitedFile, Finding


def settings_text(settings: Mapping[str, Any]) -> str:
    def shown(value: Any) -> object:
        return value["name"] if isinstance(value, dict) else cell_text(value) if isinstance(value, bool) else value

    named = {name: shown(value) for name, value in settings.items() if value not in (None, "")}
    return "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in named.items()) or "none"


def provenance_rows(finding: Finding) -> list[tuple[str, str]]:
    """What produced a finding, as pairs of heading and value."""
    files = [(f"SHA-256 of {name}", sha256) for name, sha256 in cited_files([finding]).items()]
    stated = [("Stated with the item", text)] if (text := stated_text(finding)) else []
    return [*files, *stated, *setup_rows(finding)]


def stated_text(finding: Finding) -> str:
    columns = (each["columns"] for each in finding.provenance["measurements"])
    return " | ".join(dict.fromkeys(settings_text(each) for each in columns if each))


def setup_rows(finding: Finding) -> list[tuple[str, str]]:
    """What the findings of one examination share."""
    made, rows = finding.provenance, []
    if "collection" in made:
        rows.append(("Collection", f"{made['collection']}, revision {made['revision']}"))
    if "method" in made:
        rows += [("Method", made["method"]), ("Settings", settings_text(made["settings"]))]
    rows += [(f"SHA-256 of the weights of {name}", sha256) for name, sha256 in made.get("weights", {}).items()]
    return [*rows, ("Seed", str(made["seed"])), ("Versions", versions_text(made["versions"]))]


def versions_text(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def cited_files(findings: Iterable[Finding]) -> dict[str, str]:
    """The hash of each file that they rest on, by its name."""
    cited = []
    for made in (finding.provenance for finding in findings):
        cited += [file for each in made["measurements"] for file in each["files"].values()]
        cited += [cast(CitedFile, value) for value in made.get("settings", {}).values() if isinstance(value, dict)]
    files: dict[str, str] = {}
    for file in cited:
        name = file["name"]
        while files.setdefault(name, file["sha256"]) != file["sha256"]:
            name += " (another)"
    return files
