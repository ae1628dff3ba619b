"""The reader's one exception, and how messages quote a user's text."""

import shlex
from collections.abc import Iterable

_LONGEST_QUOTE = 60


class InputError(ValueError):
    """The file, or what was asked of it, cannot be used.

    The message is plain text for the learner: the cause, the place and what to
    do. It quotes the user's own text, so escape it before putting it in a page.
    """

    def _render_traceback_(self) -> list[str]:
        """A notebook shows these lines, in place of a traceback."""
        return [f"InputError: {self}"]


def quoted(text: object) -> str:
    """Put a user's text in quotes, cut short and free of control characters."""
    shown = "".join(char if char.isprintable() else " " for char in str(text))
    if len(shown) > _LONGEST_QUOTE:
        shown = shown[:_LONGEST_QUOTE] + "..."
    return f'"{shown}"'


def listed(texts: Iterable[object], most: int = 8) -> str:
    """Quote the first few texts, and count the rest."""
    everything = list(texts)
    shown = ", ".join(map(quoted, everything[:most]))
    hidden = len(everything) - most
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def as_missing(name: str, *codes: str) -> str:
    """The options that make these values missing, ready to paste into a shell."""
    return " ".join(f"--missing {shlex.quote(f'{name}={code}')}" for code in codes)


def as_categorical(name: str) -> str:
    return f"--categorical {shlex.quote(name)}"
