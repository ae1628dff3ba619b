"""How a model's results are named and rounded, in the outcome's own units."""

import math
from dataclasses import dataclass

from pooling.analysis.effects import Estimate
from pooling.analysis.study import Study
from pooling.analysis.words import joined, number

_LARGEST_POWER = 700  # Of e, that a float can hold.
_ANSWERS = ("yes", "no", "true", "false")


@dataclass(frozen=True)
class Units:
    """The words for one study.

    Attributes:
        quantity: What is averaged, such as "the chance that fate is cured".
        key: How ratings are numbered, if not by their own numbers.
        ratio: What the exponential of a coefficient is called, if there is a link.
        typical: Such as "a typical school".
    """

    quantity: str
    key: str
    is_share: bool
    ratio: str | None
    typical: str

    @classmethod
    def of(cls, study: Study) -> "Units":
        model, names, request = study.model, study.records.names, study.request
        family, levels = model.family, model.levels
        quantity = family.quantity.format(
            outcome=model.outcome,
            event=levels[-1] if levels else "",
            trials=names.get(request.trials or ""),
        )
        if family.kind == "two values" and _is_code(levels[-1]):
            quantity = f"the chance of {model.outcome} = {levels[-1]}"
        if request.exposure:
            quantity += f" per unit of {names[request.exposure]}"
        key = ""
        if levels[2:] and levels != tuple(str(k + 1) for k in range(len(levels))):
            key = f"from 1 for {levels[0]} to {len(levels)} for {levels[-1]}"
        typical = joined(each.name for each in study.design.groupings)
        return cls(quantity, key, family.is_share, family.ratio, f"a typical {typical}")

    @property
    def scale(self) -> float:
        return 100 if self.is_share else 1

    @property
    def axis(self) -> str:
        note = "%" if self.is_share else self.key
        return self.quantity.removeprefix("the ") + f" ({note})" * bool(note)

    def level(self, estimate: Estimate) -> str:
        """Such as "36%"."""
        return self._digits(estimate)[0] + self._sign

    def range(self, estimate: Estimate) -> str:
        """Such as "31% to 42%"."""
        _, lower, upper = self._digits(estimate)
        return f"{lower}{self._sign} to {upper}{self._sign}"

    def mean(self, estimate: Estimate) -> str:
        """Such as "36% (31 to 42)"."""
        return written(self._digits(estimate), self._sign)

    def change(self, estimate: Estimate, *, named: bool = True) -> str:
        """Such as "+16 percentage points (10 to 22)"."""
        unit = " percentage points" * (self.is_share and named)
        return "+" * (estimate.value > 0) + written(self._digits(estimate, 0), unit)

    def link(self, estimate: Estimate) -> str:
        """A change on the scale of the coefficients: as a ratio, if there is a link."""
        return (
            written(self._link_digits(estimate))
            if self.ratio
            else self.change(estimate)
        )

    def link_range(self, estimate: Estimate) -> str:
        return " to ".join(self._link_digits(estimate)[1:])

    @property
    def _sign(self) -> str:
        return "%" * self.is_share

    def _digits(self, estimate: Estimate, *marks: float) -> list[str]:
        return digits(estimate.map(lambda value: value * self.scale), *marks)

    def _link_digits(self, estimate: Estimate) -> list[str]:
        if not self.ratio:
            return digits(estimate)
        ratio = estimate.map(lambda value: math.exp(min(value, _LARGEST_POWER)))
        return digits(ratio, 0, 1)


def _is_code(level: str) -> bool:
    """Whether a level, such as 1 or Y, would not read as a word in a sentence."""
    return sum(map(str.isalpha, level)) < 2 or level.casefold() in _ANSWERS


def digits(estimate: Estimate, *marks: float) -> list[str]:
    """The value and its limits, each with as many digits as the interval warrants.

    There may be one or two more, so that an interval is seen to clear any `marks`.
    """
    value, lower, upper = estimate.value, estimate.lower, estimate.upper
    doubt = min(abs(value - lower), abs(upper - value))
    for mark in marks:
        if (room := max(lower - mark, mark - upper)) > 0:
            doubt = min(doubt, max(10 * room, doubt / 100))
    return [number(each, doubt) for each in (value, lower, upper)]


def written(rounded: list[str], unit: str = "") -> str:
    return f"{rounded[0]}{unit} ({rounded[1]} to {rounded[2]})"


def percentage(share: Estimate) -> str:
    return written(digits(share.map(lambda value: 100 * value)), "%")
