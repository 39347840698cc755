"""The commands and their flags. A kind's own flags are set aside here and sorted once the kind is known."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pkgutil import resolve_name
from typing import Any

from exemplar.errors import InputError
from exemplar.options import Option

ARGUMENTS: dict[str, dict[str, Any]] = {
    "collection": {"metavar": "COLLECTION"},
    "collection?": {"metavar": "COLLECTION", "nargs": "?"},
    "paths": {"metavar": "PATH", "nargs": "+", "help": "a measurement file, a folder, a ZIP or a table"},
    "folder": {"metavar": "FOLDER"},
    "file": {"metavar": "FILE"},
    "kind": {"metavar": "KIND"},
    "number": {"metavar": "CASE"},
    "finding": {"metavar": "FINDING", "type": int, "nargs": "?", "help": "its number in the case; by default, each"},
    "words": {"metavar": "WORD", "nargs": "*"},
    "user": {"metavar": "USER", "nargs": "?"},
    "role": {"metavar": "ROLE", "nargs": "?", "help": "examiner, curator, admin or none"},
    "--kind": {"help": "paper, spectrum, wood, rock or signature"},
    "--method": {"help": "by default, the kind's own"},
    "--label": {"help": "the claimed source; by default, each item's own label"},
    "--set": {"metavar": "COLUMN=VALUE", "action": "append", "default": [], "help": "a column for every item"},
    "--cluster": {"metavar": "ADDRESS", "help": "measure on the Dask cluster with this scheduler"},
    "--case": {"metavar": "CASE", "help": "save the findings to this case"},
    "--description": {"default": "", "help": "of the item, for the case"},
    "--notes": {"default": "", "help": "for the case"},
    "--amendment": {"metavar": "REASON", "default": "", "help": "why a case that is signed off changes"},
    "--output": {"metavar": "FILE", "help": "also write the findings to a .csv or .xlsx file"},
    "--pdf": {"metavar": "FILE", "help": "also write it, with its charts, to a PDF"},
    "--today": {"action": "store_true", "help": "against today's references"},
    "--reviewer": {"default": "", "help": "the second person, if they have no account on this machine"},
    "--comment": {"default": ""},
    "--force": {"action": "store_true", "help": "replace the home's work, after a backup of it"},
    "--limit": {"type": int, "default": 100, "help": "the most rows to show (default: 100)"},
    "--port": {"type": int},
    "--address": {"help": "to listen on; any but loopback needs sign-in"},
    "--no-browser": {"action": "store_true"},
}
FILING = "--set --case --description --notes --amendment --output"
# Name: function, arguments, summary, example. "..." admits the flags of a kind or a method.
COMMANDS = {
    "serve": ("home:serve", "--port --address --no-browser", "Open the app.", "--port 8600"),
    "list": ("library:list_collections", "", "List the collections.", ""),
    "add": ("library:add", "collection paths --kind --set --cluster ...", "Add references.", "lots a.csv --kind paper"),
    "example": ("library:example", "kind", "Add a kind's simulated example.", "paper"),
    "export": ("library:export", "collection folder", "Write a folder that add reads back.", "lee2025 out"),
    "history": ("library:history", "collection? --limit", "Show the audit trail, newest first.", "lee2025"),
    "options": ("library:options", "kind --method", "List a kind's methods and flags.", "paper --method forest"),
    "inspect": ("examine:inspect", "paths --kind --set ...", "Show what is measured.", "a.png --kind paper --dpi 300"),
    "lookup": ("examine:lookup", "collection ...", "Find the lots with a mark.", "lee2025 --step 1.6 --angle 132.5"),
    "identify": (
        "examine:identify",
        f"collection paths --method {FILING} ...",
        "Say which source each item came from.",
        "lee2025 sheet.csv --claimed-date 2021-05-01",
    ),
    "verify": (
        "examine:verify",
        f"collection paths --label --method {FILING} ...",
        "Say whether each item came from its claimed source.",
        "writers will.png --label Kim",
    ),
    "compare": ("examine:compare", f"paths {FILING} ...", "Group a document's pages by their paper.", "contract.pdf"),
    "validate": (
        "examine:validate",
        "collection --method --pdf ...",
        "Measure a method's error.",
        "lots --method forest",
    ),
    "cases": ("casework:cases", "words --limit", "List the cases that hold these words.", "contract"),
    "case": ("casework:case", "number --output", "Show a case's findings.", "2027-014"),
    "sign-off": ("casework:sign_off", "number --reviewer --comment", "Approve a case as its reviewer.", "2027-014"),
    "reproduce": ("casework:reproduce", "number finding --today", "Run saved findings again.", "2027-014 1"),
    "report": ("casework:report", "number file", "Write a case's report.", "2027-014 report.pdf"),
    "role": ("home:role", "user role", "List the users' roles, or set one.", "kim@lab.example curator"),
    "backup": ("home:backup", "file", "Write the whole home to a new file.", "january.zip"),
    "restore": ("home:restore", "file --force", "Bring a backup back.", "january.zip"),
    "check": ("home:check", "", "Verify the audit trail and every stored file.", ""),
}


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
        arguments = ["serve", *arguments]
    name = arguments[0]
    if name not in COMMANDS:
        listed = "\n".join(f"  {command:10} {summary}" for command, (_, _, summary, _) in COMMANDS.items())
        overview = _parser("exemplar", "Tell where a questioned object came from.", f"commands:\n{listed}")
        overview.add_argument("command", metavar="COMMAND", choices=COMMANDS)
        overview.parse_args(arguments[:1])
    function, wanted, summary, example = COMMANDS[name]
    names = wanted.split()
    more = "\n\n`exemplar options KIND` lists the flags that a kind and its methods add." if "..." in names else ""
    parser = _parser(f"exemplar {name}", summary, f"example:\n  exemplar {name} {example}{more}")
    for each in names:
        if each != "...":
            parser.add_argument(each.rstrip("?"), **ARGUMENTS[each])
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    own, flags = _set_aside(arguments[1:], {*names, "--json", "--help"}) if "..." in names else (arguments[1:], {})
    given = parser.parse_intermixed_args(own)
    run: Callable[[argparse.Namespace], int | None] = resolve_name(f"exemplar.cli.{function}")
    given.run, given.flags = run, flags
    return given


def flag(option: Option) -> str:
    return "--" + option.name.replace("_", "-")


def sort_flags(
    given: argparse.Namespace, columns: Iterable[Option], settings: Iterable[Option] = ()
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The kind's flags and --set values, as columns and as settings."""
    stated: dict[str, Any] = {}
    for pair in getattr(given, "set", ()):
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise InputError(f"--set takes COLUMN=VALUE, not '{pair}'")
        stated[name] = value
    chosen: dict[str, Any] = {}
    known = {
        flag(option): (option, into) for options, into in ((columns, stated), (settings, chosen)) for option in options
    }
    for name, values in given.flags.items():
        if name not in known:
            raise InputError(
                f"there is no flag {name} here" + (f"; this kind adds {', '.join(known)}" if known else "")
            )
        option, into = known[name]
        if len(values) > 1 and not option.many:
            raise InputError(f"{name} is given twice")
        into[option.name] = values if option.many else values[0]
        option.convert(into[option.name])
    return stated, chosen


def _parser(program: str, description: str, epilog: str) -> argparse.ArgumentParser:
    form = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(
        program, description=description, epilog=epilog, formatter_class=form, allow_abbrev=False
    )


def _set_aside(arguments: Sequence[str], known: set[str]) -> tuple[list[str], dict[str, list[str]]]:
    own, flags, rest = [], dict[str, list[str]](), iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if argument == "--":
            own += [argument, *rest]
        elif not argument.startswith("--") or name in known:
            own.append(argument)
        elif equals or not (value := next(rest, "--")).startswith("--"):
            flags.setdefault(name, []).append(value)
        else:
            raise InputError(f"{name} needs a value")
    return own, flags
