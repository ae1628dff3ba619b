"""What the user asked for, and how to ask for it again."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from pooling.design import Formula
from pooling.reading import InputError

ALL = "all"
_FLAGS = {"predictors": "predictor", "groups": "group"}


@dataclass(frozen=True)
class Request:
    """The arguments of `pooling.analyse`. `file` is None for a data frame."""

    file: Path | None = None
    outcome: str | None = None
    predictors: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    formula: str | None = None
    family: str | None = None
    trials: str | None = None
    exposure: str | None = None
    se: str | None = None
    order: tuple[str, ...] = ()
    event: str | None = None
    categorical: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    sheet: str | int | None = None
    uncorrelated: bool = False
    prior_scale: float = 1.0
    accept: tuple[str, ...] = ()
    priors: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None

    def asked(self) -> Formula:
        """The formula, or one with the named columns and no varying slope yet."""
        if self.formula is not None:
            if self.outcome or self.predictors or self.groups:
                raise InputError(
                    "Give either a formula, or an outcome, predictors and groups."
                )
            return Formula.parse(self.formula)
        if not self.outcome or not self.groups:
            raise InputError(
                "Name the outcome and at least one group, or give a formula such as "
                "y ~ x + (x|group)."
            )
        return Formula.of(self.outcome, self.predictors, self.groups)

    def with_formula(self, formula: Formula) -> "Request":
        return replace(
            self, formula=str(formula), outcome=None, predictors=(), groups=()
        )

    def adding(self, option: str, *values: str) -> "Request":
        """With further values of an option that can be repeated."""
        changed: dict[str, Any] = {option: (*getattr(self, option), *values)}
        return replace(self, **changed)

    def options(self) -> dict[str, Any]:
        """The keyword arguments of `analyse` that differ from its defaults."""
        default = Request()
        return {
            each.name: list(value) if isinstance(value, tuple) else value
            for each in fields(self)[1:]
            if (value := getattr(self, each.name)) != getattr(default, each.name)
        }

    def call(self, data: str = "data") -> str:
        """As Python. Priors stand under the name `priors`."""
        given = [
            f"{name}={name if name == 'priors' else repr(value)}"
            for name, value in self.options().items()
        ]
        return f"pooling.analyse({', '.join([data, *given])})"

    def command(self, out: str | os.PathLike[str]) -> str:
        """As a command for this system's shell, or as Python if it must be."""
        if self.file is None or self.priors:
            return self.call("data" if self.file is None else repr(str(self.file)))
        file = str(self.file)
        words = ["pooling", "report", f"./{file}" if file.startswith("-") else file]
        for name, value in (self.options() | {"out": str(out)}).items():
            words += _flags("--" + _FLAGS.get(name, name).replace("_", "-"), value)
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _flags(flag: str, value: Any) -> Iterator[str]:
    if value is True:
        yield flag
        return
    for each in map(str, value if isinstance(value, list) else [value]):
        yield from [f"{flag}={each}"] if each.startswith("-") else [flag, each]
