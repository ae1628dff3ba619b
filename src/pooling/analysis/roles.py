"""What part a predictor plays in the design, as far as its values show."""

import numpy as np

from pooling.analysis.study import Study
from pooling.design import Factor, Grouping, groups_varying

_MOSTLY = 0.8


def main_effects(study: Study) -> dict[Factor, np.ndarray]:
    """Each common term that is one factor, with its columns of the design."""
    design = study.design
    return {
        term.factors[0]: design.common[:, term.where]
        for term in design.terms
        if len(term.factors) == 1
    }


def only_factor(study: Study, factor: Factor) -> bool:
    """Whether a factor reads one column, and no other factor reads it."""
    readers = [
        f for f in study.model.formula.factors if set(f.columns) & {*factor.columns}
    ]
    return len(factor.columns) == 1 and readers == [factor]


def is_time(values: np.ndarray, grouping: Grouping) -> bool:
    """Whether the groups follow a course: each starts at about the same value, and
    meets each of its values about equally often. They may leave it at any point."""
    index, groups = grouping.index, len(grouping.labels)
    if groups_varying(index, values) < groups / 4:
        return False
    starts = np.full(groups, np.inf)
    np.minimum.at(starts, index, values)
    late = np.quantile(starts, _MOSTLY) - np.quantile(starts, 0.02)
    codes = np.unique(values, return_inverse=True)[1]
    visits = np.unique(index * (codes.max() + 1) + codes, return_counts=True)[1]
    regular = np.bincount(visits).max() >= _MOSTLY * len(visits)
    # Many random values a group also start alike, but then they end alike too, and
    # their means hardly differ. Little is lost by taking those for a time.
    return bool(late <= values.std() / 4 and regular)


def times(study: Study) -> dict[str, Grouping]:
    """The predictors that look like a time, each with the grouping that it runs in."""
    groupings = sorted(study.design.groupings, key=lambda each: len(each.labels))
    return {
        name: grouping
        for name in study.model.formula.predictors
        if study.is_number(name)
        and name in {c for t in study.design.terms for c in t.columns}
        for grouping in groupings
        if is_time(study.values(name), grouping)
    }


def fewest_units(study: Study, factor: Factor) -> int:
    """How many independent units bear on a factor's effect: groups, or else rows."""
    values = main_effects(study)[factor]
    sizes = [
        len(each.labels)
        for each in study.design.groupings
        if not groups_varying(each.index, values)
    ]
    return min(sizes, default=len(study.y))
