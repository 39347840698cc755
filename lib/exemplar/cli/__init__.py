"""The command line. Commands are thin calls to the lab, and each imports only what it needs."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Sequence

import click

from exemplar.cli import casework, examine, exchange, home, library, review  # noqa: F401 (each adds its commands to the group)
from exemplar.cli.commands import group
from exemplar.cli.output import complain, explain
from exemplar.errors import ExemplarError


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 when done, 1 when a check or a reproduction found a difference, 2 for bad input or a refusal."""
    atexit.register(gc.freeze)  # Python's last sweep of every object would take a tenth of a short command's time
    log = logging.getLogger("exemplar")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        words.insert(0, "serve")
    try:
        with group.make_context("exemplar", words) as context:
            return group.invoke(context) or 0
    except click.exceptions.Exit as done:  # after --help
        return done.exit_code
    except click.UsageError as error:
        error.show()
        return 2
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ExemplarError, OSError) as error:
        complain(f"exemplar: {explain(error)}")
        return 2
    except KeyboardInterrupt:
        return 130
