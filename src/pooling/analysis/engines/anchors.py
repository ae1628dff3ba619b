"""Move the groups' intercepts from where they were fitted to where they are given."""

from dataclasses import replace

import numpy as np

from pooling.analysis.study import Study
from pooling.design import Draws, GroupDraws


def at_zero(study: Study, draws: Draws) -> Draws:
    """The draws for `study.design`, from those for `study.anchored`.

    The effects, which may be very large, may be changed in place.
    """
    anchors = study.model.anchors.values()
    moved = map(_moved, draws.groupings, anchors)
    return replace(draws, groupings=tuple(moved))


def _moved(found: GroupDraws, anchor: np.ndarray) -> GroupDraws:
    if not anchor.any():
        return found
    # A far-off zero needs all the digits.
    effects = found.effects.astype(float, copy=False)
    for draw in range(len(found.sds)):
        effects[0, draw] -= anchor @ effects[:, draw]
    shift = np.eye(len(anchor))
    shift[0] -= anchor
    covariance = shift @ found.covariance() @ shift.T
    sds = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
    return GroupDraws(sds, covariance / sds[:, None] / sds[..., None], effects)
