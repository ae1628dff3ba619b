"""Whether groups leave a study early after high or low outcomes."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from pooling.analysis.checks import RARE
from pooling.analysis.findings import Finding
from pooling.analysis.fitted import Fitted
from pooling.analysis.roles import times


def dropout(fitted: Fitted) -> Iterator[Finding]:
    """The model allows for this, but its line then no longer follows the raw means."""
    study = fitted.study
    design, name = study.design, study.model.outcome
    common = design.offset + design.common @ fitted.draws.common.mean(axis=0)
    residuals = study.y - study.model.family.mean(
        common, {**study.known, **fitted.typical()}
    )
    for time, grouping in times(study).items():
        when, last = study.values(time), np.full(len(grouping.labels), -np.inf)
        np.maximum.at(last, grouping.index, when)
        early = when < np.quantile(last, 0.75) - when.std() / 4
        leaves = (when == last[grouping.index])[early]
        if leaves.sum() < 5 or leaves.all():
            continue
        # The score test of a chance of leaving that depends on the residual.
        before = residuals[early] - residuals[early].mean()
        z = before @ leaves / (leaves.std() * np.linalg.norm(before))
        if 2 * special.ndtr(-abs(z)) < RARE:
            yield Finding(
                "caution",
                "dropout",
                (time, *grouping.by),
                f"The rows for one {grouping.name} often end early after "
                f"{'high' if z > 0 else 'low'} values of {name}. The estimates "
                f"describe the course in {time} had all stayed, and so differ from the "
                "means of those who did. They assume that leaving depends only on what "
                "was recorded.",
            )
