"""What the audit and the checks found, as data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from typing import Literal

import pandas as pd

from pooling.analysis.request import ALL, Request
from pooling.analysis.words import with_interval

type Level = Literal["caution", "stop"]
type Verdict = Literal["ok", "caution", "stop"]

_MOST_IN_PROSE = 6


@dataclass(frozen=True, eq=False)
class Choice:
    """One way on: the request that takes it, and roughly the estimates it gives."""

    label: str
    request: Request
    estimates: pd.DataFrame | None = None

    def answer(self) -> str:
        """Its estimates, as a phrase."""
        rows = [] if self.estimates is None else list(self.estimates.iterrows())
        parts = [f"{name} {with_interval(dict(row))}" for name, row in rows]
        more = [f"and {len(parts) - _MOST_IN_PROSE} more"] * (
            len(parts) > _MOST_IN_PROSE
        )
        return "; ".join(parts[:_MOST_IN_PROSE] + more)


@dataclass(frozen=True, eq=False)
class Finding:
    """Something that the reader of the estimates should know.

    Attributes:
        level: A stop makes the estimates unfit to report.
        kind: What was tried or checked, such as ``"curve"``.
        columns: The file's columns that it concerns.
        summary: What was found, in sentences.
        choices: The ways on, if it leaves the user one to choose.
        accepted: Whether it is a stop that the user has weighed and set aside.
    """

    level: Level
    kind: str
    columns: tuple[str, ...]
    summary: str
    choices: tuple[Choice, ...] = ()
    accepted: bool = False

    @property
    def key(self) -> str:
        """What to give `--accept`."""
        return ":".join([self.kind, *self.columns])

    @property
    def text(self) -> str:
        return self.written("report")

    def commands(self, folder: str | PathLike[str]) -> list[str]:
        """A command for each choice. Each writes beside `folder`, and not into it."""
        endings = ("kept", self.kind)[-len(self.choices) :]
        return [
            choice.request.command(f"{folder}-{ending}")
            for choice, ending in zip(self.choices, endings, strict=False)
        ]

    def written(self, folder: str | PathLike[str]) -> str:
        """The summary, and then each choice with its answer and its command."""
        lines = [self.summary]
        for choice, command in zip(self.choices, self.commands(folder), strict=True):
            answer = choice.answer()
            lines += [f"{choice.label}: {answer}" if answer else f"{choice.label}:"]
            lines += [f"    {command}"]
        return "\n".join(lines)

    def offering(
        self, request: Request, other: Choice, estimates: pd.DataFrame | None = None
    ) -> "Finding":
        """With another model to choose. A stop also offers to keep this one."""
        if self.level != "stop":
            return replace(self, choices=(other,))
        asked = {each.casefold() for each in request.accept}
        names = (ALL, self.key, self.kind, *self.columns)
        if asked.isdisjoint(name.casefold() for name in names):
            keep = Choice("As fitted", request.adding("accept", self.key), estimates)
            return replace(self, choices=(keep, other))
        summary = (
            f"{self.summary} The analyst weighed this, and chose to keep the model."
        )
        return replace(
            self, level="caution", summary=summary, choices=(other,), accepted=True
        )

    def __repr__(self) -> str:
        return f"{self.level}: {self.text}"


def verdict(findings: Iterable[Finding]) -> Verdict:
    levels = {finding.level for finding in findings}
    return "stop" if "stop" in levels else "caution" if "caution" in levels else "ok"
