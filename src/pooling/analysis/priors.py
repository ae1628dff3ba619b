"""One prior, which can be written out, given to the solver or given to Bambi."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from pooling.reading import InputError, listed, quoted


@dataclass(frozen=True)
class _Kind:
    """PyMC's arguments, and how they map to and from SciPy's."""

    arguments: Mapping[str, float | None]
    scipy: str
    to_scipy: Callable[..., dict[str, Any]]
    from_scipy: Callable[..., tuple[Any, ...] | None]


_KINDS = {
    "Normal": _Kind(
        {"mu": 0, "sigma": 1},
        "norm",
        lambda mu, sigma: {"loc": mu, "scale": sigma},
        lambda loc, scale: (loc, scale),
    ),
    "StudentT": _Kind(
        {"nu": None, "mu": 0, "sigma": 1},
        "t",
        lambda nu, mu, sigma: {"df": nu, "loc": mu, "scale": sigma},
        lambda df, loc, scale: (df, loc, scale),
    ),
    "Cauchy": _Kind(
        {"alpha": None, "beta": None},
        "cauchy",
        lambda alpha, beta: {"loc": alpha, "scale": beta},
        lambda loc, scale: (loc, scale),
    ),
    "Uniform": _Kind(
        {"lower": 0, "upper": 1},
        "uniform",
        lambda lower, upper: {"loc": lower, "scale": upper - lower},
        lambda loc, scale: (loc, loc + scale),
    ),
    "HalfNormal": _Kind(
        {"sigma": 1},
        "halfnorm",
        lambda sigma: {"scale": sigma},
        lambda loc, scale: None if loc else (scale,),
    ),
    # The solver cuts the prior on a scale off at zero.
    "HalfStudentT": _Kind(
        {"nu": None, "sigma": 1},
        "t",
        lambda nu, sigma: {"df": nu, "scale": sigma},
        lambda df, loc, scale: None if loc else (df, scale),
    ),
    "HalfCauchy": _Kind(
        {"beta": None},
        "halfcauchy",
        lambda beta: {"scale": beta},
        lambda loc, scale: None if loc else (scale,),
    ),
    "Exponential": _Kind(
        {"lam": None},
        "expon",
        lambda lam: {"scale": 1 / lam},
        lambda loc, scale: None if loc else (1 / scale,),
    ),
    "Gamma": _Kind(
        {"alpha": None, "beta": None},
        "gamma",
        lambda alpha, beta: {"a": alpha, "scale": 1 / beta},
        lambda a, loc, scale: None if loc else (a, 1 / scale),
    ),
    "LogNormal": _Kind(
        {"mu": 0, "sigma": 1},
        "lognorm",
        lambda mu, sigma: {"s": sigma, "scale": np.exp(mu)},
        lambda s, loc, scale: None if loc else (np.log(scale), s),
    ),
}
_FOR_COEFFICIENTS = ("Normal", "StudentT", "Cauchy", "Uniform")
_FOR_SCALES = tuple(name for name in _KINDS if name not in _FOR_COEFFICIENTS[:3])


@dataclass(frozen=True)
class Prior:
    """A distribution under PyMC's names. An argument may have a value a level."""

    name: str
    args: Mapping[str, Any]

    @classmethod
    def read(cls, given: Any, parameter: str, width: int, *, scale: bool) -> "Prior":
        """From a `bmb.Prior` or a frozen SciPy distribution."""
        allowed = _FOR_SCALES if scale else _FOR_COEFFICIENTS
        for name in allowed:
            if (values := _arguments(given, name)) is None:
                continue
            prior = cls(name, dict(zip(_KINDS[name].arguments, values, strict=True)))
            shapes = {np.shape(value) for value in values} <= {(), (width,)}
            if shapes and not np.isnan(prior.frozen().support()).any():
                return prior
        raise InputError(
            f"The prior on {quoted(parameter)} must be one of {listed(allowed)}, with "
            'valid numbers as its usual arguments, as in bmb.Prior("Normal", mu=0, '
            "sigma=1) or stats.halfnorm(scale=1)."
        )

    def at(self, level: int) -> "Prior":
        """For one column of a term."""
        return Prior(
            self.name,
            {k: float(v[level] if np.ndim(v) else v) for k, v in self.args.items()},
        )

    def frozen(self) -> Any:
        kind = _KINDS[self.name]
        return getattr(stats, kind.scipy)(**kind.to_scipy(**self.args))

    def __str__(self) -> str:
        """As the book writes it, such as Normal(0, 2.5)."""
        return f"{self.name}({', '.join(map(_short, self.args.values()))})"


def _arguments(given: Any, name: str) -> tuple[Any, ...] | None:
    """The arguments of `given`, if it is a distribution of that kind."""
    kind = _KINDS[name]
    try:
        if hasattr(given, "kwds"):
            if given.dist.name != kind.scipy or name == "HalfStudentT":
                return None
            order = [*filter(None, [given.dist.shapes]), "loc", "scale"]
            named = {"loc": 0, "scale": 1} | dict(zip(order, given.args, strict=False))
            values = kind.from_scipy(**named | given.kwds)
        elif given.name == name and given.args.keys() <= kind.arguments.keys():
            values = tuple((dict(kind.arguments) | given.args).values())
        else:
            return None
        return values and tuple(np.asarray(value, float)[()] for value in values)
    except (AttributeError, TypeError, ValueError):
        return None


def _short(value: Any) -> str:
    if np.ndim(value):
        return f"[{', '.join(map(_short, value))}]"
    return f"{float(value):z.{3 if abs(value) < 100 else 6}g}"
