"""A design, an outcome and priors, made ready for the algebra."""

from collections.abc import Mapping

import numpy as np

from pooling.design import Design
from pooling.exact.algebra import Marginal
from pooling.exact.distributions import Prior, one_by_one
from pooling.exact.limits import check_scope
from pooling.exact.priors import normal_parameters
from pooling.exact.roles import Roles, Varying
from pooling.exact.scales import Layout
from pooling.exact.start import Guesses
from pooling.exact.summary import Summary

ETA = 2.0  # LKJ's shape, unless another is asked for.


class Problem:
    """The posterior of the scales: a `marginal` likelihood, and their priors.

    `names` and `priors` follow the SDs of the `layout`, sigma first.
    """

    def __init__(
        self,
        design: Design,
        y: np.ndarray,
        priors: Mapping[str, Prior],
        correlated: bool,
        weights: np.ndarray | None,
        se: np.ndarray | None,
        eta: float = ETA,
    ) -> None:
        if not 0 < eta < np.inf:
            raise ValueError(f"`eta` must be a positive number, not {eta!r}.")
        self.design, self.eta = design, eta
        # Rows scaled by their precision's root all have the same noise.
        root = root_precision(len(y), weights, se)

        def scaled(columns: np.ndarray) -> np.ndarray:
            return columns if root is None else columns * root[:, None]

        groupings = [
            Varying(each.index, len(each.labels), scaled(each.columns), position)
            for position, each in enumerate(design.groupings)
        ]
        roles = Roles.of(groupings, len(y))
        check_scope(design, roles, correlated)
        mean, sd = normal_parameters(design, priors)
        self.layout = Layout(se is None, tuple(v.width for v in groupings), correlated)
        self.names = ["sigma"] if se is None else []
        self.priors = one_by_one(priors["sigma"], 1) if se is None else []
        for grouping in design.groupings:
            self.names += grouping.sd_names
            for term in grouping.terms:
                self.priors += one_by_one(priors[grouping.sd_name(term)], term.width)

        columns = scaled(np.vstack([design.common.T, y - design.offset]).T)
        summary = Summary.of(roles, columns)
        self.guesses = Guesses.of(summary, self.layout, columns, mean)
        self.marginal = Marginal(summary, self.layout, mean, sd, self.guesses.pilot)
        self.log_jacobian = 0.0 if root is None else float(np.log(root).sum())

    def empty_effects(self, draws: int, inner: type = float) -> list[np.ndarray]:
        """For each grouping, an array by column, draw and group. `inner` is a dtype."""
        return [
            np.empty(
                (grouping.columns.shape[1], draws, len(grouping.labels)),
                inner if k == self.marginal.roles.inner.position else float,
            )
            for k, grouping in enumerate(self.design.groupings)
        ]


def root_precision(
    rows: int, weights: np.ndarray | None, se: np.ndarray | None
) -> np.ndarray | None:
    """The root of each row's weight, or one over its standard error."""
    if weights is not None and se is not None:
        raise ValueError("Give `weights` or `se`, and not both.")
    name, given = ("weights", weights) if se is None else ("se", se)
    if given is None:
        return None
    values = np.asarray(given, dtype=float)
    if values.shape != (rows,) or not ((values > 0) & (values < np.inf)).all():
        raise ValueError(f"`{name}` must hold a positive number for every row.")
    return np.sqrt(values) if se is None else 1 / values
