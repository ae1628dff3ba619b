"""Posterior draws for normal hierarchical models, with no Markov chain.

For row ``i``, in group ``j`` of each grouping ``g``, the model is::

    y[i] ~ Normal(X[i] @ beta + sum over g of Z[g][i] @ u[g][j], sigma)
    u[g][j] ~ Normal(0, the covariance matrix of grouping g)

which Bambi writes ``y ~ x + (x|school) + (1|district)``. The coefficients integrate
out, leaving only the scales: ``sigma``, and each grouping's SDs and correlations::

    from pooling import exact

    fit = exact.fit(schools, formula="Y ~ LRT + (LRT|school)", correlated=True)
    exact.predict(fit, pupils)
    exact.log_predictive_density(fit, pupils)

`solve` and `approximate` take arrays in place of a data frame.
"""

from pooling.exact.approximation import Approximation, approximate
from pooling.exact.errors import AccuracyError, OutOfScope
from pooling.exact.fitting import default_priors, fit
from pooling.exact.prediction import log_predictive_density, predict
from pooling.exact.priors import gamma_on_precision
from pooling.exact.solving import Solution, solve

__all__ = [
    "AccuracyError",
    "Approximation",
    "OutOfScope",
    "Solution",
    "approximate",
    "default_priors",
    "fit",
    "gamma_on_precision",
    "log_predictive_density",
    "predict",
    "solve",
]
