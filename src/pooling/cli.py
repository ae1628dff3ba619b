"""The `pooling` command."""

import argparse
import errno
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from pooling.commands import check, notebooks, report

COMMANDS = {
    "notebooks": notebooks,
    "check": check,
    "report": report,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="pooling",
        description="Partial Pooling: a course on Bayesian hierarchical regression.",
    )
    parser.add_argument(
        "--version", action="version", version=version("partial-pooling")
    )
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        module.add_arguments(
            commands.add_parser(name, help=summary, description=module.__doc__)
        )
    arguments = parser.parse_args(argv)
    try:
        return COMMANDS[arguments.command].run(arguments)
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return 130
    except Exception as error:
        if (message := _explanation(error)) is None:
            raise
        print(f"pooling {arguments.command}: {message}", file=sys.stderr)
        return 1


def _explanation(error: BaseException) -> str | None:
    """What to tell the user, unless the fault is the program's own."""
    from pooling.reading import InputError

    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The memory ran out. Use fewer groups or terms, or a larger computer."
    # PyTensor, for one, turns a folder that it cannot make into a ValueError.
    cause = error.__cause__ or error.__context__
    if not isinstance(error, OSError) and isinstance(cause, OSError) and _advice(cause):
        error = cause
    if not isinstance(error, OSError):
        return None
    if not error.strerror:
        return str(error)
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror}{place}. {_advice(error)}".strip()


def _advice(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Make some room, or write to another disk."
    if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
        return ""
    at_home = Path(str(error.filename)).is_relative_to(Path.home())
    if at_home and not os.access(Path.home(), os.W_OK):
        return (
            "Your home folder is read-only, and the libraries keep compiled models "
            "there. Set the environment variable HOME to a folder that can be written."
        )
    return "Close it if another program has it open, or choose another folder."
