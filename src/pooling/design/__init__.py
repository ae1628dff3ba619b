"""From a formula and a data frame to arrays, and from arrays to Bambi's names.

The exact solver and the analysis both build on this. It imports neither PyMC nor Bambi.
"""

from pooling.design.draws import Draws, GroupDraws, variable
from pooling.design.errors import DesignError
from pooling.design.formula import INTERCEPT, Factor, Formula, Product, Varying
from pooling.design.identify import (
    check_identified,
    check_not_collinear,
    groups_varying,
    is_nested,
)
from pooling.design.lines import Lines
from pooling.design.matrices import Design, Grouping, Term, outcome_values
from pooling.design.widths import Spans, coefficient_priors, spans

__all__ = [
    "INTERCEPT",
    "Design",
    "DesignError",
    "Draws",
    "Factor",
    "Formula",
    "GroupDraws",
    "Grouping",
    "Lines",
    "Product",
    "Spans",
    "Term",
    "Varying",
    "check_identified",
    "check_not_collinear",
    "coefficient_priors",
    "groups_varying",
    "is_nested",
    "outcome_values",
    "spans",
    "variable",
]
