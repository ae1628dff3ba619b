"""Each group's line from its own rows alone, for all groups at once."""

import numpy as np
from scipy import sparse

from pooling.analysis.fitted import Fitted

_MOST_STEPS = 25
_LONGEST_STEP = 2.0
_SETTLED = 1e-3  # In spreads of the outcome.


def unpooled(fitted: Fitted, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Maximum-likelihood coefficients and standard errors, by group and column.

    The terms that do not vary by grouping `k` are held at their posterior means. A
    value is missing where the group's rows do not fix it, or would make it infinite.
    """
    study, family = fitted.study, fitted.study.model.family
    grouping, held = study.design.groupings[k], _held(fitted, k)
    index, rows = grouping.index, len(study.y)
    member = sparse.csr_array((np.ones(rows), (index, np.arange(rows))))
    # Centred and of like size, so that no column looks constant for its units.
    basis = np.diag(1 / np.abs(grouping.columns).max(axis=0))
    if not grouping.terms[0].factors:
        centred = grouping.columns[:, 1:] - grouping.columns[:, 1:].mean(axis=0)
        basis[1:, 1:] = np.diag(1 / np.abs(centred).max(axis=0))
        basis[0, 1:] = -grouping.columns[:, 1:].mean(axis=0) @ basis[1:, 1:]
    x = grouping.columns @ basis
    size = x.shape[1]
    products = (x[:, :, None] * x[:, None, :]).reshape(rows, -1)

    def sums(weights: np.ndarray) -> np.ndarray:
        return (member @ (products * weights[:, None])).reshape(-1, size, size)

    given = {**study.known, **fitted.typical()}
    centre, spread = family.location(study.y, held, given)
    start = centre * np.linalg.lstsq(x, np.ones(rows))[0]
    found = np.tile(start, (len(grouping.labels), 1))
    for _ in range(1 if family.score is None else _MOST_STEPS):
        eta = held + np.vecdot(x, found[index])
        if family.score is None:
            information = np.broadcast_to(1 / family.variance(eta, given), rows)
            score = (study.y - eta) * information
        else:
            score, information = family.score(study.y, eta, given)
        inverse = np.linalg.pinv(sums(information), rtol=1e-11, hermitian=True)
        step = np.matvec(inverse, member @ (x * score[:, None]))
        length = np.abs(step).max(axis=1, keepdims=True) / spread
        if family.score is not None:
            step /= np.maximum(1, length / _LONGEST_STEP)
        found += step

    gram = sums(np.ones(rows))
    reach = basis @ np.linalg.pinv(gram, rtol=1e-11, hermitian=True) @ gram
    missing = np.abs(reach - basis).max(axis=2) > 1e-6 * np.abs(basis).max(axis=1)
    variances = (basis @ inverse @ basis.T).diagonal(axis1=1, axis2=2)
    if family.score is not None:
        # A line that is still moving, or has run off until it is flat, has no end.
        farthest = np.zeros(len(found))
        np.maximum.at(farthest, index, np.abs(eta - held - centre) / spread)
        missing |= (length > _SETTLED) | (farthest[:, None] > _MOST_STEPS / 2)
    elif "sigma" in given:
        spare = np.bincount(index) - np.linalg.matrix_rank(
            gram, rtol=1e-11, hermitian=True
        )
        squares = member @ (study.y - held - np.vecdot(x, found[index])) ** 2
        own = squares / np.where(spare > 0, spare, np.nan) / given["sigma"] ** 2
        variances = variances * own[:, None]
    errors = np.sqrt(np.abs(variances))
    return np.where(missing, np.nan, found @ basis.T), np.where(missing, np.nan, errors)


def _held(fitted: Fitted, k: int) -> np.ndarray:
    design, draws = fitted.study.design, fitted.draws
    others = [name not in design.groupings[k].names for name in design.names]
    held = design.offset + design.common @ (draws.common.mean(axis=0) * others)
    for j, grouping in enumerate(design.groupings):
        if j != k:
            effects = draws.groupings[j].effects.mean(axis=1).T
            held = held + np.vecdot(grouping.columns, effects[grouping.index])
    return held
