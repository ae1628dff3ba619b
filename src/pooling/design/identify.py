"""Whether the rows can tell a model's parts apart."""

import numpy as np

from pooling.design.errors import DesignError
from pooling.design.matrices import Design, Grouping


def groups_varying(index: np.ndarray, values: np.ndarray) -> int:
    """In how many groups some columns take more than one value."""
    values = values.reshape(len(index), -1)
    one_of_each = np.empty((index.max() + 1, values.shape[1]), values.dtype)
    one_of_each[index] = values
    differs = (values != one_of_each[index]).any(axis=1)
    return int(np.count_nonzero(np.bincount(index[differs])))


def is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether each inner group lies within one outer group."""
    return groups_varying(inner, outer) == 0


def check_identified(design: Design, *, one_row_groups: bool = False) -> None:
    """Refuse a model with a part that no amount of such data could estimate.

    `one_row_groups` suits an outcome whose noise is known, as with standard errors.
    """
    if not design.groupings:
        raise DesignError("The formula has no grouping. Add one, as in + (1|school).")
    for grouping in design.groupings:
        _check_size(grouping, one_row_groups)
    for term in design.terms:
        values = design.common[:, term.where]
        flat = values.min(axis=0) == values.max(axis=0)
        if term.factors and flat.any():
            name = term.labelled(term.name)[flat.argmax()]
            raise DesignError(f"Column {name!r} has the same value in every row.")
    for grouping in design.groupings:
        _check_slopes(grouping)


def check_not_collinear(design: Design) -> None:
    """Refuse a common term that repeats the terms before it."""
    terms = [term for term in design.terms if term.factors]
    if not terms:
        return
    start = terms[0].where.start
    values = design.common[:, start:]
    if start:
        values = values - values.mean(axis=0)
    left = np.abs(np.linalg.qr(values, mode="r").diagonal())
    repeats = np.ones(values.shape[1], bool)
    repeats[: len(left)] = left < 1e-7 * np.linalg.norm(values, axis=0)[: len(left)]
    for k, term in enumerate(terms):
        if repeats[term.where.start - start : term.where.stop - start].any():
            earlier = ", ".join(repr(each.name) for each in terms[:k])
            raise DesignError(
                f"Predictor {term.name!r} repeats what is already in {earlier}, so "
                "their effects cannot be told apart. Leave one out."
            )


def _check_size(grouping: Grouping, one_row_groups: bool) -> None:
    if len(grouping.labels) < 2:
        raise DesignError(
            f"Column {grouping.name!r} has only one group, so variation between "
            "groups cannot be estimated."
        )
    if len(grouping.labels) == len(grouping.index) and not one_row_groups:
        raise DesignError(
            f"Every group of {grouping.name!r} has one row, so variation between "
            "groups cannot be told from variation within them. Choose the column that "
            "says which rows belong together. If a row is an estimate, name its "
            "standard error (--se); if it counts successes, its trials (--trials); if "
            "it counts events, add --family poisson."
        )


def _check_slopes(grouping: Grouping) -> None:
    # With no intercept, a category that is fixed in a group gives each level an SD.
    has_intercept = not grouping.terms[0].factors
    for term in grouping.terms:
        if not term.factors or (term.levels and not has_intercept):
            continue
        if groups_varying(grouping.index, grouping.columns[:, term.where]) == 0:
            raise DesignError(
                f"Column {term.name!r} is constant within every group of "
                f"{grouping.name!r}, so no group has a slope of its own. Make it a "
                "common term only."
            )
