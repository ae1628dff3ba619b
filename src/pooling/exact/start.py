"""Rough sizes of the scales, which tell the search where to begin looking."""

from dataclasses import dataclass

import numpy as np

from pooling.design import DesignError
from pooling.exact.roles import Varying
from pooling.exact.scales import Layout
from pooling.exact.summary import NEGLIGIBLE, Summary

RUNG = 3.0  # The ratio between neighbouring nodes of the first grid.
TANGLED = 0.05  # For two columns, 1 less the cosine of their angle.
CLOSE = np.array(
    [-9, -3.5, -2.2, -1.3, -0.6, 0.6, 1.3, 2.2, 3.5, 9]
)  # In standard errors.


@dataclass(frozen=True)
class Guesses:
    """Rows of scales, with no correlation. They affect rounding and speed only.

    Attributes
    ----------
    pilot
        From least squares.
    faint
        What would move a typical group by no more than its noise does.
    reach
        What would explain the gap between the data and beta's prior mean. A scale
        can grow to do that, which gives the posterior a second mode.
    rivals
        Where a grouping's columns are nearly parallel, as with a predictor far from
        zero, each can stand in for the others, and that too makes further modes.
    """

    pilot: np.ndarray
    faint: np.ndarray
    reach: np.ndarray
    rivals: list[np.ndarray]

    @classmethod
    def of(
        cls, summary: Summary, layout: Layout, columns: np.ndarray, mean: np.ndarray
    ) -> "Guesses":
        """`columns` is ``[X, y]``, and `mean` is beta's prior mean."""
        roles, along = summary.roles, summary.along_common
        # The parts of [X, y] that the first k varying columns cannot move, for each k.
        parts = [summary.within]
        for k in reversed(range(roles.inner.width)):
            parts.insert(0, np.linalg.qr(np.vstack([along[:, k], parts[0]]), mode="r"))
        size = np.linalg.norm(parts[0], axis=0)
        fits = [_regress(part, size) for part in parts]
        sigma = _sigma(summary, parts, fits, size[-1]) if layout.has_sigma else 1.0

        pilot, faint, reach = np.zeros((3, layout.size))
        gap = np.append(-mean, 1)
        if layout.has_sigma:
            pilot[0] = faint[0] = sigma
            reach[0] = np.linalg.norm(parts[0] @ gap) / np.sqrt(summary.rows)
        groupings = [roles.inner, roles.parent, *roles.crossed]
        groupings = [varying for varying in groupings if varying.position >= 0]
        for varying in groupings:
            at = layout.sds(varying.position)
            lever = np.linalg.norm(varying.columns, axis=0) / np.sqrt(varying.count)
            faint[at] = sigma / lever
            if varying is roles.inner:
                own = _rms(summary.triangle.diagonal(axis1=1, axis2=2))
                own = np.where(own > 0, own, lever)
                left = [along[:, k] @ fits[k][0] for k in range(varying.width)]
                pilot[at], far = _rms(np.transpose(left)) / own, _rms(along @ gap)
                reach[at] = np.maximum(far.max() / lever, far / own)
            else:
                pilot[at] = _spread(varying, columns @ fits[0][0])
                reach[at] = _spread(varying, columns @ gap)
        pilot = np.maximum(pilot, faint / RUNG)
        rivals = [
            row
            for varying in groupings
            if _is_tangled(varying.columns)
            for row in _rivals(pilot, faint, layout.sds(varying.position))
        ]
        return cls(pilot, faint, np.max([pilot, faint, reach, *rivals], axis=0), rivals)

    def bounds(self, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        """Far past anything the data could ask. The algebra divides by sigma."""
        lowest = np.zeros(layout.size)
        lowest[: layout.has_sigma] = 1e-9 * self.pilot[: layout.has_sigma]
        return lowest, 1e13 * self.reach

    def ladders(self, layout: Layout, rows: int, groups: int) -> list[np.ndarray]:
        """The first nodes of a grid, for each scale."""
        ladders = []
        for k, (lowest, highest) in enumerate(zip(*self.bounds(layout), strict=True)):
            is_sigma = layout.has_sigma and k == 0
            low = self.faint[k] / (RUNG if is_sigma else RUNG**2)
            count = np.log(self.reach[k] / low) / np.log(RUNG) + 1.5
            rungs = low * RUNG ** np.arange(count)
            ladders.append(np.array([lowest, *rungs, 30 * rungs[-1], highest]))
            # The pilot is usually good, so close nodes near it save rounds of refining.
            steps = CLOSE / np.sqrt(2 * (rows if is_sigma else groups))
            close = self.pilot[k] * np.exp(steps[np.abs(steps) < 0.7])
            ladders[k] = np.union1d(ladders[k], close)
        return ladders


def _sigma(
    summary: Summary,
    parts: list[np.ndarray],
    fits: list[tuple[np.ndarray, int]],
    size: float,
) -> float:
    used = np.count_nonzero(summary.triangle.diagonal(axis1=1, axis2=2))
    freedom = summary.rows - used - fits[-1][1]
    if freedom > 0:
        sigma = np.linalg.norm(parts[-1] @ fits[-1][0]) / np.sqrt(freedom)
    else:
        sigma = np.linalg.norm(parts[0] @ fits[0][0]) / np.sqrt(summary.rows)
    if sigma <= 1e-14 * size / np.sqrt(summary.rows):
        raise DesignError(
            "The predictors and groups fit the outcome perfectly, to within "
            "rounding, so there is no noise from which to estimate sigma."
        )
    return float(sigma)


def _is_tangled(columns: np.ndarray) -> bool:
    products = columns.T @ columns
    lengths = np.sqrt(products.diagonal())
    return np.linalg.eigvalsh(products / np.outer(lengths, lengths))[0] < TANGLED


def _rivals(pilot: np.ndarray, faint: np.ndarray, at: slice) -> np.ndarray:
    """The pilot, with one grouping's SDs all large, and then with each one alone."""
    sizes = pilot[at] / faint[at]
    rows = np.tile(pilot, (len(sizes) + 1, 1))
    rows[0, at] = sizes.max() * faint[at]
    rows[1:, at] = np.where(np.eye(len(sizes)), sizes[0], 1 / RUNG) * faint[at]
    return rows


def _spread(varying: Varying, residuals: np.ndarray) -> np.ndarray:
    """The size of the groups' slopes on each column, taken alone."""
    totals = [np.bincount(varying.index, c * residuals) for c in varying.columns.T]
    squares = [np.bincount(varying.index, column**2) for column in varying.columns.T]
    return np.linalg.norm(totals, axis=1) / np.linalg.norm(squares, axis=1)


def _rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(values**2, axis=0))


def _regress(columns: np.ndarray, whole: np.ndarray) -> tuple[np.ndarray, int]:
    """``(-beta, 1)`` for the last column on the others, and their rank.

    A column that is negligible beside its `whole` length is left out.
    """
    size = np.linalg.norm(columns[:, :-1], axis=0)
    use = size > NEGLIGIBLE * whole[:-1]
    predictors = columns[:, :-1][:, use] / size[use]
    beta, _, rank, _ = np.linalg.lstsq(predictors, columns[:, -1])
    weights = np.append(np.zeros(len(use)), 1)
    weights[:-1][use] = -beta / size[use]
    return weights, int(rank)
