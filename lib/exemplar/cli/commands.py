"""What all commands share: their group, `--json`, and an example in their help."""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import Any

import click

from exemplar.errors import InputError

FLAG = re.compile(r"--[a-z][\w-]*(?==|$)")
CONTEXT: dict[str, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 110}

group = click.Group(
    "exemplar",
    help="Tell where a questioned object came from. With no command, it opens the app.",
    context_settings=CONTEXT,
)


class Command(click.Command):
    def __init__(self, name: str, example: str, **attributes: Any) -> None:
        super().__init__(name, CONTEXT, epilog=f"\b\nExample:\n  exemplar {name} {example}", **attributes)
        self.example = example
        self.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object a line."))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click would take the next flag for the value, and `--case --json` would open a case named "--json".
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option) and not each.is_flag]
        for word, following in pairwise(before_paths(args)):
            if FLAG.match(following) and any(word in option.opts for option in options):
                raise InputError(f"{word} needs a value")
        return super().parse_args(ctx, args)


def command(
    name: str, example: str = "", cls: type[Command] = Command, **attributes: Any
) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a function a command. It is given `as_json`, and may return an exit status."""
    return group.command(name, cls=cls, example=example, **attributes)


def before_paths(words: list[str]) -> list[str]:
    """After `--`, nothing is a flag."""
    return list(takewhile(lambda word: word != "--", words))


collection_argument = click.argument("collection")
case_argument = click.argument("number", metavar="CASE")
paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
kind_option = click.option("--kind", metavar="KIND", help="Such as paper, spectrum, wood, rock or signature.")
method_option = click.option("--method", metavar="METHOD", help="By default, the kind's own.")
limit_option = click.option("--limit", type=click.IntRange(0, clamp=True), default=100, help="The most rows to show.")
output_option = click.option("--output", metavar="FILE", help="Also write the findings to a .csv or .xlsx file.")
amendment_option = click.option("--amendment", metavar="REASON", default="", help="Why a signed-off case changes.")
seen_option = click.option("--seen", metavar="VERSION", type=int, help="Refuse if the case is at another version.")
set_option = click.option("--set", "stated", metavar="COLUMN=VALUE", multiple=True, help="A column for every item.")
