"""Axes and marks, as the paths of an SVG that the page stretches to any width.

The words around a chart are ordinary text. So they keep their size on a phone, wrap
when they are long, take any script, and follow the theme.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from pooling.analysis.words import number

SIDE = 1000
_MARGIN = 0.04


@dataclass(frozen=True)
class Axis:
    """`ticks` have a label, and a place as a percentage of the axis."""

    title: str
    low: float
    high: float
    ticks: list[tuple[str, float]]
    is_levels: bool = False

    @classmethod
    def covering(cls, title: str, *values: ArrayLike, most_ticks: int = 6) -> "Axis":
        everything = np.concatenate([np.ravel(each) for each in values])
        finite = everything[np.isfinite(everything)]
        low, high = float(finite.min()), float(finite.max())
        margin = _MARGIN * (high - low or abs(high) or 1)
        low, high = low - margin, high + margin
        power = 10 ** np.floor(np.log10((high - low) / most_ticks))
        for step in power * np.array([1, 2, 5, 10, 20]):
            marks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
            names = [number(mark, step * 10.001) for mark in marks]
            if (
                len(marks) <= 2
                or len(marks) * max(4, *map(len, names)) <= 5 * most_ticks
            ):
                break
        places = (100 * (marks - low) / (high - low)).round(1)
        return cls(title, low, high, list(zip(names, places.tolist(), strict=True)))

    @classmethod
    def of_levels(cls, title: str, names: list[str]) -> "Axis":
        """With the first at 0, the second at 1, and so on."""
        places = 100 * (np.arange(len(names)) + 0.5) / len(names)
        ticks = list(zip(names, places.round(1).tolist(), strict=True))
        return cls(title, -0.5, len(names) - 0.5, ticks, is_levels=True)

    def as_ratios(self) -> "Axis":
        """The same axis of logarithms, with ticks at round ratios."""
        if self.high - self.low < 2:
            plain = Axis.covering("", np.exp([self.low, self.high]))
            ratios = np.array([float(name) for name, _ in plain.ticks])
        else:
            base = 2.0 if self.high - self.low < 4 else 10.0
            step = np.ceil((self.high - self.low) / np.log(base) / 6)
            ratios = base ** (step * np.arange(-6, 7))
        ratios = ratios[(np.exp(self.low) <= ratios) & (ratios <= np.exp(self.high))]
        places = self.place(np.log(ratios)) * 100 / SIDE
        ticks = [(f"{r:g}", float(at)) for r, at in zip(ratios, places, strict=True)]
        return replace(self, ticks=ticks)

    def place(self, values: ArrayLike) -> np.ndarray:
        share = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return (share.clip(-5, 5) * SIDE).round().astype(int)


UNIT = Axis("", 0, 1, [])


@dataclass
class Panel:
    """`marks` have a style, which page.css defines, and a path."""

    x: Axis
    y: Axis = UNIT
    title: str = ""
    marks: list[tuple[str, str]] = field(default_factory=list)

    def dots(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        """Strokes of no length, whose round ends stay round when they are stretched."""
        self.marks.append((style, "".join(f"M{p}h.01" for p in self._points(x, y))))

    def line(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        self.marks.append((style, "M" + "L".join(self._points(x, y))))

    def band(
        self, style: str, x: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> None:
        self.line(style, np.r_[x, x[::-1]], np.r_[low, high[::-1]])

    def segments(
        self,
        style: str,
        starts: tuple[ArrayLike, ArrayLike],
        ends: tuple[ArrayLike, ArrayLike],
    ) -> None:
        pairs = zip(self._points(*starts), self._points(*ends), strict=True)
        self.marks.append((style, "".join(f"M{a}L{b}" for a, b in pairs)))

    def _points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        across, down = np.broadcast_arrays(self.x.place(x), SIDE - self.y.place(y))
        return [f"{a} {b}" for a, b in zip(across.flat, down.flat, strict=True)]


@dataclass(frozen=True)
class Figure:
    """`layout` is "plot" for one panel, "grid" for several with the same axes, or
    "rows" for named strips over one axis. `legend` has styles with their meanings."""

    layout: str
    panels: list[Panel]
    description: str
    caption: str
    legend: list[tuple[str, str]] = field(default_factory=list)
    heading: str = ""


def evenly(count: int, most: int) -> np.ndarray:
    """Up to `most` places among `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
