"""Correlated varying terms for a Bambi model, through `Prior(dist=...)`.

A group's offset for column j is sigma_j (L z)_j, where z is standard normal and L is
the Cholesky factor of the correlation matrix. L is built from canonical partial
correlations. Independent beta priors on those give the LKJ distribution exactly
(Lewandowski, Kurowicka and Joe, 2009), and row j needs no later column, so Bambi can
go on building one term at a time.

Bambi and PyMC are imported where they are used, so that `import pooling` is instant.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import bambi as bmb


def correlate(model: "bmb.Model", eta: float = 2.0) -> "bmb.Model":
    """Give each grouping's varying terms an LKJ(`eta`) correlation matrix.

    The model is changed in place, and returned. Each term keeps its name and the
    prior on its SD, so set those priors first. The draws gain a variable for each
    pair of columns, such as `cor(Intercept,LRT|school)`. A grouping with a single
    column is left alone.

    With `eta=1` every correlation matrix is as likely as any other, and larger values
    favour weaker correlations.

    A second formula, such as one for `sigma`, has matrices of its own. So has each
    category of an unordered outcome, whose correlations have that dimension.
    `compute_log_prior` needs a fit made with `omit_offsets=False`.
    """
    import bambi as bmb

    if not isinstance(model, bmb.Model):
        raise TypeError(f"correlate takes a Bambi model, not {type(model).__name__}.")
    if not isinstance(eta, Real) or not 0 < eta < math.inf:
        raise ValueError(f"eta must be a positive number, not {eta!r}.")

    priors = {
        name: _correlated_priors(parameter, float(eta), model)
        for name, parameter in model.conditional_parameters.items()
        if parameter.group_specific_terms
    }
    if not priors:
        raise ValueError("The model has no varying terms, such as (x|g), to correlate.")

    was_built = model.built
    model.set_priors(priors)
    if was_built:
        model.build()
    return model


def _correlated_priors(
    parameter: Any, eta: float, model: "bmb.Model"
) -> dict[str, "bmb.Prior"]:
    """The new priors for the varying terms of one formula."""
    import bambi as bmb

    groupings: dict[str, dict[str, Any]] = {}
    for name, term in parameter.group_specific_terms.items():
        _refuse_if_misbuilt(term, model)
        groupings.setdefault(name.rpartition("|")[2], {})[name] = term

    priors = {}
    for grouping, terms in groupings.items():
        columns = tuple(column for term in terms.values() for column in _columns(term))
        if len(columns) == 1:
            continue
        for name, term in terms.items():
            own = tuple(columns.index(column) for column in _columns(term))
            priors[name] = bmb.Prior(
                "CorrelatedNormal",
                dist=CorrelatedNormal(grouping, columns, own, _has_column_dim(term)),
                # Bambi must pass it through: it does its own non-centring.
                noncentered=False,
                sigma=_prior_on_sd(term),
                eta=eta,
            )
    return priors


def _columns(term: Any) -> list[str]:
    """A varying term's columns, named as the matching common coefficients are."""
    labels = ["Intercept"] if term.kind == "intercept" else term.term.expr.labels
    return [f"{term.prefix}_{label}" if term.prefix else label for label in labels]


def _has_column_dim(term: Any) -> bool:
    return len(term.coords) > 1


def _refuse_if_misbuilt(term: Any, model: "bmb.Model") -> None:
    """Refuse the terms whose offsets Bambi 0.21 broadcasts along the wrong axis."""
    import bambi as bmb

    if term.predictor.ndim == 1:
        return
    if term.predictor.shape[1] > 1 and _has_several_predictions(model):
        raise ValueError(
            f"Bambi does not build {term.name} correctly for the {model.family.name} "
            "family. Put each of its columns in the data, as numbers, and use those."
        )
    if not _has_column_dim(term) and not bmb.config["SPARSE_DOT"]:
        raise ValueError(
            f"Bambi builds {term.name} wrongly, as a slope that does not vary by "
            "group. Make it one column of the data, or write a product as I(a*b)."
        )


def _has_several_predictions(model: "bmb.Model") -> bool:
    """Whether each category of the outcome has coefficients of its own."""
    from bambi.families import multivariate, univariate

    return isinstance(
        model.family, multivariate.MultivariateFamily | univariate.Categorical
    )


def _prior_on_sd(term: Any) -> "bmb.Prior":
    import bambi as bmb
    import numpy as np

    prior = term.prior
    if isinstance(prior.dist, CorrelatedNormal):
        return prior.args["sigma"]
    mean = prior.args.get("mu", 0)
    if (
        prior.name != "Normal"
        or prior.dist is not None
        or prior.args.keys() - {"mu"} != {"sigma"}
        or isinstance(mean, bmb.Prior)
        or np.any(mean)
    ):
        raise ValueError(
            f"To be correlated, {term.name} needs a prior of the form "
            f"Prior('Normal', mu=0, sigma=Prior(...)), not {prior}. "
            "Its mean belongs in a common term."
        )
    return prior.args["sigma"]


@dataclass(frozen=True)
class CorrelatedNormal:
    """What Bambi calls, in place of a PyMC distribution, to build one varying term.

    It finds the variables of earlier terms by name, and so holds nothing that could
    outlive a build. Bambi leaves names that end in `_offset` out of the draws.
    """

    grouping: str
    columns: tuple[str, ...]
    own: tuple[int, ...]
    has_column_dim: bool

    def __call__(self, name: str, sigma: Any, eta: float, dims: list[str]) -> Any:
        import pymc as pm

        group_dim = dims[0]
        outcome_dims = dims[2:] if self.has_column_dim else dims[1:]
        standardised = []
        for j in self.own:
            for i in range(j):
                shape = eta + (len(self.columns) - 2 - i) / 2
                pm.Beta(self._partial_name(i, j), shape, shape, dims=outcome_dims)
            row = self._cholesky_row(j)
            for i in range(j):
                correlation = _dot(self._cholesky_row(i), row[: i + 1])
                pm.Deterministic(
                    f"cor{self._pair(i, j)}", correlation, dims=outcome_dims
                )
            earlier = _dot(row[:j], [self._find(self._noise_name(i)) for i in range(j)])
            own = self.noise(
                self._noise_name(j),
                sigma * earlier,
                sigma * row[j],
                [group_dim, *outcome_dims],
            )
            standardised.append(earlier + row[j] * own)

        if self.has_column_dim:
            offsets = sigma * pm.math.stack(standardised, axis=1)
        else:
            offsets = sigma * standardised[0]
        return pm.Deterministic(name, offsets, dims=dims)

    def noise(self, name: str, mean: Any, sd: Any, dims: list[str]) -> Any:
        """A column's standard normal part. Given the earlier columns, its offsets have
        this `mean` and `sd`, which a subclass may use to sample it in another form."""
        import pymc as pm

        return pm.Normal(name, dims=dims)

    def _cholesky_row(self, j: int) -> list[Any]:
        """Row j of L, up to the diagonal. Each entry takes a share of unit length."""
        import pymc as pm

        row, length_left = [], 1.0
        for i in range(j):
            partial = 2 * self._find(self._partial_name(i, j)) - 1
            row.append(partial * length_left)
            length_left = length_left * pm.math.sqrt(1 - partial**2)
        return [*row, length_left]

    def _find(self, name: str) -> Any:
        import pymc as pm

        variables = pm.modelcontext(None).named_vars
        if name not in variables:
            raise ValueError(
                f"A prior of the terms that vary by {self.grouping} was replaced after "
                "they were correlated. Call pooling.correlate again."
            )
        return variables[name]

    def _pair(self, i: int, j: int) -> str:
        from pooling.design import variable

        return variable(f"({self.columns[i]},{self.columns[j]}|{self.grouping})")

    def _partial_name(self, i: int, j: int) -> str:
        return f"partial{self._pair(i, j)}_offset"

    def _noise_name(self, j: int) -> str:
        # Not "x|g_offset", which Bambi would take to be "x|g" over its SD.
        from pooling.design import variable

        return variable(f"z({self.columns[j]}|{self.grouping})_offset")


def _dot(left: list[Any], right: list[Any]) -> Any:
    return sum(a * b for a, b in zip(left, right, strict=True))
