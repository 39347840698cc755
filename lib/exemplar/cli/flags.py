"""The flags that a kind and its methods add to a command. Which they are is known only once the kind is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import click

import exemplar
from exemplar.cli.commands import FLAG, Command, before_paths
from exemplar.errors import ExemplarError, InputError
from exemplar.kinds import kind_names, load_kind
from exemplar.kinds.base import Kind
from exemplar.options import Option

GIVEN, NAMED = "exemplar.flags", "exemplar.named"  # keys of the context's `meta`


@dataclass(frozen=True)
class Offer:
    """A kind's options that one command takes: as columns of the items, or as settings."""

    columns: Sequence[Option] = ()
    settings: Sequence[Option] = ()


@dataclass
class Values:
    columns: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)


def item_columns(kind: Kind) -> list[Option]:
    from exemplar.lab.stated import INSTRUMENT, OVERRIDE

    return list({option.name: option for option in (*kind.columns, INSTRUMENT, OVERRIDE)}.values())


class KindCommand(Command):
    """Takes any further flag with a value. `kind_values` checks them, and `--help` lists them."""

    def __init__(self, name: str, offer: Callable[[Kind], Offer], **attributes: Any) -> None:
        super().__init__(name, **attributes)
        self.offer = offer
        self.takes_method = any(each.name == "method" for each in self.params)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        given = ctx.meta.get(GIVEN, {})

        def keep(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> None:
            given[option.opts[0]] = values

        further = [
            click.Option([name, f"further_{place}"], multiple=True, hidden=True, expose_value=False, callback=keep)
            for place, name in enumerate(given)
        ]
        return [*super().get_params(ctx), *further]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = {name for each in super().get_params(ctx) for name in each.opts}
        words = before_paths(args)
        ctx.meta[GIVEN] = {found[0]: () for word in words if (found := FLAG.match(word)) and found[0] not in own}
        if set(words) & set(ctx.help_option_names):  # help is printed before the other arguments are read
            ctx.meta[NAMED] = self.make_parser(ctx).parse_args(list(args))[0]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_options(ctx, formatter)
        named = {name: value for name, value in ctx.meta.get(NAMED, {}).items() if isinstance(value, str)}
        known = named.get("kind")
        if not known and "collection" in named:
            with suppress(ExemplarError):
                known = exemplar.Lab().collection(named["collection"]).kind
        for name in [known] if known else kind_names():
            kind = load_kind(name)
            offer = self.offer(kind)
            _write_flags(formatter, f"For the kind {name}", [*offer.columns, *offer.settings])
            if known and self.takes_method:  # loading every kind's methods would take seconds
                method = named.get("method", kind.default_method)
                _write_flags(formatter, f"For the method {method}", kind.method(method).options)
                formatter.write_paragraph()
                formatter.write_text(f"Methods: {', '.join(kind.methods)}.")
        if self.takes_method and not known:
            formatter.write_paragraph()
            formatter.write_text("Give a COLLECTION before --help to see its methods and their flags.")


def kind_values(kind_name: str, stated: Iterable[str] = (), method: str | None = None) -> Values:
    """The running command's `--set` values and its kind's flags."""
    context, kind, values = click.get_current_context(), load_kind(kind_name), Values()
    assert isinstance(context.command, KindCommand)
    for pair in stated:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise InputError(f"--set takes COLUMN=VALUE, not '{pair}'")
        values.columns[name] = value
    offer = context.command.offer(kind)
    of_method = kind.method(method or kind.default_method).options if context.command.takes_method else ()
    known = {flag(option): (option, values.columns) for option in offer.columns}
    known |= {flag(option): (option, values.settings) for option in (*offer.settings, *of_method)}
    given: Mapping[str, Sequence[str]] = context.meta[GIVEN]
    for name, each in given.items():
        if name not in known:
            others = f"; this kind adds {', '.join(known)}" if known else ""
            raise InputError(f"there is no flag {name} here{others}")
        option, into = known[name]
        if len(each) > 1 and not option.many:
            raise InputError(f"{name} is given twice")
        into[option.name] = list(each) if option.many else each[0]
        option.convert(into[option.name])
    return values


def flag(option: Option) -> str:
    return "--" + option.name.replace("_", "-")


def takes(option: Option) -> str:
    return "|".join(map(str, option.choices)) or ("yes|no" if option.type == "bool" else option.type)


def meaning(option: Option) -> str:
    return f"{option.label}. {option.help}".strip()


def _write_flags(formatter: click.HelpFormatter, title: str, options: Sequence[Option]) -> None:
    rows = []
    for option in options:
        default = "" if option.default in (None, "") else f" [default: {option.default}]"
        value = takes(option) if "|" in takes(option) else takes(option).upper()
        rows.append((f"{flag(option)} {value}", meaning(option) + default))
    if rows:
        with formatter.section(title):
            formatter.write_dl(rows)
