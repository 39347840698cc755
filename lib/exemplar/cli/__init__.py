"""The command line. Commands are thin calls to the lab, and each imports only what it needs."""

import logging
import os
import sys
from collections.abc import Sequence

from exemplar.cli.output import complain, explain
from exemplar.cli.parser import parse
from exemplar.errors import ExemplarError


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 when done, 1 when a check or a reproduction found a difference, 2 for bad input or a refusal."""
    log = logging.getLogger("exemplar")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    try:
        given = parse(sys.argv[1:] if arguments is None else arguments)
        return given.run(given) or 0
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ExemplarError, OSError) as error:
        complain(f"exemplar: {explain(error)}")
        return 2
    except KeyboardInterrupt:
        return 130
