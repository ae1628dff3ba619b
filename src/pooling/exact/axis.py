"""One scale's range, cut into cells, with the prior's mass in each."""

import numpy as np

from pooling.exact.distributions import Prior


class Axis:
    """Cells between increasing `nodes`. The first reaches down to zero."""

    def __init__(self, name: str, prior: Prior, nodes: np.ndarray) -> None:
        self.name, self.prior, self.nodes = name, prior, nodes
        edges = np.append(0, nodes[1:])
        with np.errstate(all="ignore"):  # The far tails underflow, as they should.
            below, above = prior.cdf(edges), prior.sf(edges)
            # Work from the nearer tail, where probabilities keep their digits.
            self._upper = below[:-1] > 0.5
            self._start = np.where(self._upper, above[1:], below[:-1])
            end = np.where(self._upper, above[:-1], below[1:])
            self.mass = np.maximum(end - self._start, 0)
            self.log_mass = np.log(self.mass)
            # No draw can come from a cell whose mass underflows, but the grid
            # must still notice if the data want to be there.
            empty = self.mass == 0
            middle, width = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
            self.log_mass[empty] = prior.logpdf(middle[empty]) + np.log(width[empty])
        self.log_mass[np.isnan(self.log_mass)] = -np.inf
        self.out_of_reach = np.append(empty[:-1], True)
        self._logs = np.log(np.append(nodes[0] or nodes[1] / 9, nodes[1:]))

    def quantile(self, cell: np.ndarray, fraction: np.ndarray) -> np.ndarray:
        """Points of the cells: uniform fractions give draws from the prior there."""
        tail = self._start[cell] + fraction * self.mass[cell]
        upper = self._upper[cell]
        points = np.empty(len(cell))
        with np.errstate(all="ignore"):
            points[upper] = self.prior.isf(tail[upper])
            points[~upper] = self.prior.ppf(tail[~upper])
        return np.clip(points, self.nodes[cell], self.nodes[cell + 1])

    def split(self, pieces: np.ndarray) -> "Axis":
        """Cut each cell into its number of `pieces`, evenly on the log scale."""
        old = np.append(0, np.cumsum(pieces))
        nodes = np.exp(np.interp(np.arange(old[-1] + 1), old, self._logs))
        nodes[old] = self.nodes
        return Axis(self.name, self.prior, nodes)

    def peak(self, values: np.ndarray, where: slice) -> np.ndarray:
        """The highest that a log likelihood can be in each cell, from its nodes.

        `values` has the nodes `where` on its last dimension. A concave function
        lies under the lines that continue its neighbouring chords. A scale's log
        likelihood is concave in the variance as it rises, and in the log as it falls.
        """
        left, right = values[..., :-1], values[..., 1:]
        rise = right - left
        square, log = np.diff(self.nodes[where] ** 2), np.diff(self._logs[where])
        from_left, from_right = np.full((2, *rise.shape), np.inf)
        from_left[..., 1:] = left[..., 1:] + rise[..., :-1] * (square[1:] / square[:-1])
        from_right[..., :-1] = right[..., :-1] - rise[..., 1:] * (log[:-1] / log[1:])
        return np.maximum(np.maximum(left, right), np.minimum(from_left, from_right))
