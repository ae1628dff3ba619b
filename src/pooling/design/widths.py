"""How wide a prior on each common coefficient must be, whatever the units."""

from dataclasses import dataclass

import numpy as np

from pooling.design.matrices import Design, Term


@dataclass(frozen=True)
class Spans:
    """Widths, per unit of the outcome, of the coefficients and of the line at zero."""

    common: np.ndarray
    at_zero: float


def spans(design: Design) -> Spans:
    """Let each column move the outcome by one unit for each SD of what is new in it.

    What is new is what the terms inside it leave: x and z, for x:z. Those terms, and
    the intercept, are widened by what it could add to them where a column is zero.
    """
    squares, at_zero = np.zeros(design.common.shape[1]), 1.0
    means = design.common.mean(axis=0)
    slopes = [term for term in design.terms if term.factors]
    for term in slopes:
        inside = np.zeros(len(means), bool)
        for other in slopes:
            inside[other.where] = _is_inside(other, term)
        new = design.common[:, term.where] - means[term.where]
        least = 1e-7 * new.std(axis=0)
        weights = np.empty((0, term.width))
        if inside.any():
            parents = design.common[:, inside] - means[inside]
            sizes = parents.std(axis=0)
            weights = np.linalg.lstsq(parents / sizes, new)[0] / sizes[:, None]
            new -= parents @ weights
        sd = np.maximum(new.std(axis=0), least)
        squares[term.where] += sd**-2
        squares[inside] += ((weights / sd) ** 2).sum(axis=1)
        at_zero += (((means[term.where] - means[inside] @ weights) / sd) ** 2).sum()
    if "Intercept" in design.names:
        squares[0] = at_zero
    return Spans(np.sqrt(squares), float(np.sqrt(at_zero)))


def coefficient_priors(
    design: Design, centre: float, spread: float, width: float = 2.5
) -> tuple[np.ndarray, np.ndarray]:
    """Means and SDs of weak normal priors, for an outcome of this centre and spread.

    Without an intercept, a category that stands in for it reaches the centre.
    """
    found = spans(design)
    mean, sd = np.zeros(len(found.common)), width * spread * found.common
    for term in design.terms:
        if not term.factors:
            mean[term.where] = centre
        elif term.levels and (design.common[:, term.where].sum(axis=1) == 1).all():
            sd[term.where] = width * np.hypot(spread * found.at_zero, centre)
    return mean, sd


def _is_inside(inner: Term, outer: Term) -> bool:
    def rank(term: Term) -> tuple[int, int, str]:
        calls = sum(bool(factor.function) for factor in term.factors)
        return len(term.factors), calls, term.name

    return inner.columns <= outer.columns and rank(inner) < rank(outer)
