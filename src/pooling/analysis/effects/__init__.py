"""Results in the outcome's own units, as data.

Each is worked out within every draw, and only then summarised. It is for a typical
group, whose own effects are zero, unless it says that it is for the population of
groups. The two are the same where the family has no link.
"""

from pooling.analysis.effects.comparing import Comparison, Effect, Series, effects
from pooling.analysis.effects.estimate import Curve, Estimate
from pooling.analysis.effects.group_lines import GroupLine, group_lines
from pooling.analysis.effects.scenarios import Scenarios
from pooling.analysis.effects.variables import Variable, observed
from pooling.analysis.effects.variation import (
    Spread,
    Variation,
    variation,
    whole_slopes,
)

__all__ = [
    "Comparison",
    "Curve",
    "Effect",
    "Estimate",
    "GroupLine",
    "Scenarios",
    "Series",
    "Spread",
    "Variable",
    "Variation",
    "effects",
    "group_lines",
    "observed",
    "variation",
    "whole_slopes",
]
