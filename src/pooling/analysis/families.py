"""One record for each kind of outcome. No other module asks which family it has.

`eta` is the linear predictor, with the rows on its last axis. `given` holds what else
the distribution needs: its own parameters (`sigma`, `alpha`, `nu`, `threshold`) and the
rows' `trials` or `se`, each shaped to broadcast against `eta`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from scipy.special import expit, polygamma

from pooling.analysis.priors import Prior

type Values = np.ndarray
type Given = Mapping[str, Any]
type Kind = Literal["numbers", "positive", "two values", "counts", "ordered"]


def _unchanged(values: Values) -> Values:
    return values


@dataclass(frozen=True)
class Family:
    """How an outcome is read, fitted, simulated and described."""

    name: str
    kind: Kind
    # Wording. `scale` is filled in with the outcome's name and the event.
    description: str
    scale: str
    # Of the outcome as fitted: its mean, its variance, and random values.
    mean: Callable[[Values, Given], Values]
    variance: Callable[[Values, Given], Values]
    simulate: Callable[[np.random.Generator, Values, Given], Values]
    # The outcome's rough place and spread on the scale of `eta`, for the priors.
    location: Callable[[Values, Values, Given], tuple[float, float]]
    # The first derivative of a row's log likelihood in `eta`, and its information.
    # A normal outcome needs none, and goes to the solver.
    score: Callable[[Values, Values, Given], tuple[Values, Values]] | None = None
    bambi: str = "gaussian"
    # Its own parameters, with a prior for an outcome of a given spread.
    own: Mapping[str, Callable[[float], Prior]] = field(default_factory=dict)
    between_groups: float = 1.0  # The width of the priors on SDs, in spreads.
    column: str | None = None  # The option that names a column that it needs.
    takes_exposure: bool = False
    one_row_groups: bool = False  # Whether its noise is known well enough for those.
    ratio: str | None = None  # What the exponential of a coefficient is called.
    looser: str | None = None  # The family that allows extra variation.
    checks: tuple[str, ...] = ()
    # Between the file's values and those fitted.
    transform: Callable[[Values], Values] = _unchanged
    inverse: Callable[[Values], Values] = _unchanged
    natural_mean: Callable[[Values, Given], Values] | None = None
    # What `expected` gives, in words, and whether it is best told as a percentage.
    quantity: str = "{outcome}"
    is_share: bool = False
    # A row's own variance on the scale of `eta`, if that is not `variance`.
    latent_variance: Callable[[Values, Given], Values] | None = None

    @property
    def is_normal(self) -> bool:
        return self.score is None

    def expected(self, eta: Values, given: Given) -> Values:
        """The mean in the file's units: a share for trials, a rank for ratings."""
        return (self.natural_mean or self.mean)(eta, given)


def _half_normal(spread: float) -> Prior:
    return Prior("HalfNormal", {"sigma": spread})


def _gamma(shape: float, rate: float) -> Callable[[float], Prior]:
    return lambda _: Prior("Gamma", {"alpha": shape, "beta": rate})


GAUSSIAN = Family(
    "gaussian",
    "numbers",
    "normal linear",
    "{outcome}",
    mean=lambda eta, given: eta,
    variance=lambda eta, given: given["sigma"] ** 2,
    simulate=lambda rng, eta, given: rng.normal(eta, given["sigma"]),
    location=lambda y, offset, given: ((y - offset).mean(), (y - offset).std()),
    own={"sigma": _half_normal},
    checks=("skewness", "tails", "spread", "time", "group spreads"),
)

LOGNORMAL = replace(
    GAUSSIAN,
    name="lognormal",
    kind="positive",
    description="lognormal",
    scale="the logarithm of {outcome}",
    ratio="ratio",
    transform=np.log,
    inverse=np.exp,
    natural_mean=lambda eta, given: np.exp(eta + given["sigma"] ** 2 / 2),
)

KNOWN_ERRORS = replace(
    GAUSSIAN,
    description="normal, known-error",
    variance=lambda eta, given: given["se"] ** 2,
    simulate=lambda rng, eta, given: rng.normal(eta, given["se"]),
    location=lambda y, offset, given: (
        (y - offset).mean(),
        np.sqrt((y - offset).var() + np.median(given["se"]) ** 2),
    ),
    own={},
    column="se",
    one_row_groups=True,
    checks=("variation", "tails"),
)


def _t_score(y: Values, eta: Values, given: Given) -> tuple[Values, Values]:
    nu, square = given["nu"], given["sigma"] ** 2
    score = (nu + 1) * (y - eta) / (nu * square + (y - eta) ** 2)
    return score, np.broadcast_to((nu + 1) / (nu + 3) / square, y.shape)


def _t_variance(eta: Values, given: Given) -> Values:
    """With two degrees of freedom or fewer, it is as good as infinite."""
    return given["sigma"] ** 2 * given["nu"] / np.maximum(given["nu"] - 2, 1e-9)


STUDENT = replace(
    GAUSSIAN,
    name="t",
    description="Student t",
    simulate=lambda rng, eta, given: (
        eta + given["sigma"] * rng.standard_t(given["nu"], eta.shape)
    ),
    score=_t_score,
    bambi="t",
    latent_variance=_t_variance,
    own={"sigma": _half_normal, "nu": _gamma(2, 0.1)},
    checks=("spread", "time"),
)


def _binomial_variance(eta: Values, given: Given) -> Values:
    return given.get("trials", 1) * expit(eta) * expit(-eta)


def _logistic_variance(eta: Values, given: Given) -> Values:
    return np.full(eta.shape, np.pi**2 / 3)


def _log_odds(y: Values, offset: Values, given: Given) -> tuple[float, float]:
    failures = given.get("trials", 1) - y
    return np.log((y.sum() + 0.5) / (failures.sum() + 0.5)) - offset.mean(), 1.0


BERNOULLI = Family(
    "bernoulli",
    "two values",
    "logistic",
    "the log-odds that {outcome} is {event}",
    mean=lambda eta, given: given.get("trials", 1) * expit(eta),
    variance=_binomial_variance,
    simulate=lambda rng, eta, given: rng.binomial(given.get("trials", 1), expit(eta)),
    location=_log_odds,
    score=lambda y, eta, given: (
        y - given.get("trials", 1) * expit(eta),
        _binomial_variance(eta, given),
    ),
    bambi="bernoulli",
    between_groups=2.5,
    ratio="odds ratio",
    checks=("calibration", "time"),
    natural_mean=lambda eta, given: expit(eta),
    quantity="the chance that {outcome} is {event}",
    is_share=True,
    latent_variance=_logistic_variance,
)

BINOMIAL = replace(
    BERNOULLI,
    name="binomial",
    kind="counts",
    description="binomial logistic",
    scale="the log-odds that a trial counts towards {outcome}",
    bambi="binomial",
    quantity="{outcome} as a share of {trials}",
    column="trials",
    one_row_groups=True,
    looser="betabinomial",
    checks=("variation", "calibration", "time"),
)


def _inflation(given: Given) -> Values:
    return (given["trials"] + given["kappa"]) / (1 + given["kappa"])


BETA_BINOMIAL = replace(
    BINOMIAL,
    name="betabinomial",
    description="beta-binomial logistic",
    variance=lambda eta, given: _binomial_variance(eta, given) * _inflation(given),
    simulate=lambda rng, eta, given: rng.binomial(
        given["trials"],
        rng.beta(*(given["kappa"] * expit(side) + 1e-12 for side in (eta, -eta))),
    ),
    score=lambda y, eta, given: (
        (y - given["trials"] * expit(eta)) / _inflation(given),
        _binomial_variance(eta, given) / _inflation(given),
    ),
    bambi="beta_binomial",
    latent_variance=lambda eta, given: (
        _logistic_variance(eta, given)
        + sum(polygamma(1, given["kappa"] * expit(side)) for side in (eta, -eta))
    ),
    own={"kappa": lambda _: Prior("LogNormal", {"mu": 3.0, "sigma": 2.0})},
    looser=None,
)


def _count_mean(eta: Values, given: Given) -> Values:
    return np.exp(np.minimum(eta, 30))  # Past this, NumPy cannot draw a count.


POISSON = Family(
    "poisson",
    "counts",
    "Poisson",
    "the logarithm of the rate of {outcome}",
    mean=_count_mean,
    variance=_count_mean,
    simulate=lambda rng, eta, given: rng.poisson(_count_mean(eta, given)),
    location=lambda y, offset, given: (np.log(y.sum() / np.exp(offset).sum()), 1.0),
    score=lambda y, eta, given: (y - _count_mean(eta, given), _count_mean(eta, given)),
    bambi="poisson",
    latent_variance=lambda eta, given: np.log1p(np.exp(-eta)),
    between_groups=1.5,
    takes_exposure=True,
    one_row_groups=True,
    ratio="rate ratio",
    looser="negativebinomial",
    checks=("variation", "zeros", "calibration", "time"),
)


def _negative_binomial_score(
    y: Values, eta: Values, given: Given
) -> tuple[Values, Values]:
    mean = _count_mean(eta, given)
    shrink = 1 + mean / given["alpha"]
    return (y - mean) / shrink, mean / shrink


NEGATIVE_BINOMIAL = replace(
    POISSON,
    name="negativebinomial",
    description="negative binomial",
    variance=lambda eta, given: (m := _count_mean(eta, given)) + m**2 / given["alpha"],
    simulate=lambda rng, eta, given: rng.poisson(
        rng.gamma(given["alpha"], _count_mean(eta, given) / given["alpha"])
    ),
    score=_negative_binomial_score,
    bambi="negativebinomial",
    latent_variance=lambda eta, given: np.log1p(np.exp(-eta) + 1 / given["alpha"]),
    own={"alpha": lambda _: Prior("LogNormal", {"mu": 1.0, "sigma": 2.0})},
    looser=None,
)


def _above(eta: Values, given: Given) -> Values:
    """The chance of a rating above each threshold, on a new last axis."""
    return expit(eta[..., None] - given["threshold"])


def _rating_variance(eta: Values, given: Given) -> Values:
    above = _above(eta, given)
    return above @ (2 * np.arange(above.shape[-1]) + 1) - above.sum(axis=-1) ** 2


def _rating_score(y: Values, eta: Values, given: Given) -> tuple[Values, Values]:
    above = np.pad(_above(eta, given), ((0, 0), (1, 1)), constant_values=(1, 0))
    scores = 1 - above[:, :-1] - above[:, 1:]
    information = (-np.diff(above) * scores**2).sum(axis=1)
    return scores[np.arange(len(y)), y.astype(int)], information


CUMULATIVE = Family(
    "cumulative",
    "ordered",
    "cumulative logistic",
    "the log-odds of a higher {outcome}",
    mean=lambda eta, given: _above(eta, given).sum(axis=-1),
    variance=_rating_variance,
    simulate=lambda rng, eta, given: (
        rng.random(eta.shape)[..., None] < _above(eta, given)
    ).sum(axis=-1),
    location=lambda y, offset, given: (0.0, 1.0),
    score=_rating_score,
    bambi="cumulative",
    quantity="the mean {outcome}",
    latent_variance=_logistic_variance,
    between_groups=2.5,
    ratio="odds ratio",
    checks=("variation", "spread", "time", "group spreads"),
    natural_mean=lambda eta, given: 1 + _above(eta, given).sum(axis=-1),
)

FAMILIES = {
    family.name: family
    for family in (
        *(GAUSSIAN, LOGNORMAL, STUDENT, BERNOULLI, BINOMIAL, BETA_BINOMIAL),
        *(POISSON, NEGATIVE_BINOMIAL, CUMULATIVE),
    )
}
