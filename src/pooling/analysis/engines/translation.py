"""A study as a Bambi model that is easy to sample, and its draws turned back.

Bambi gets plain numeric columns under names of our own. So no name from a file reaches
its parser, and a varying product is one column, which it would otherwise build wrongly.
"""

from collections.abc import Mapping
from typing import Any

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr

from pooling.analysis.engines.centring import Evidence, PartlyCentred
from pooling.analysis.engines.sparse_groups import sparse
from pooling.analysis.model import LKJ_ETA
from pooling.analysis.priors import Prior
from pooling.analysis.study import Study
from pooling.design import Draws, GroupDraws


class Translation:
    """The common coefficients are ``start + basis @ w``, for the sampled `w`.

    Divided by their SDs, independent normal priors are the same in every direction. So
    the basis may turn them until its columns are orthogonal, which changes no model and
    spares the sampler a ridge when a predictor is far from zero or part of a product.
    """

    def __init__(
        self, study: Study, evidence: Mapping[tuple[int, int], Evidence]
    ) -> None:
        self.study, self.design = study, study.anchored
        self.evidence = evidence
        self.ordered = "threshold" in study.model.priors
        self.table: dict[str, Any] = {"y": study.y, **study.known}
        self.priors: dict[str, Any] = {}
        self.namespace: dict[str, Any] = {"sparse": sparse}
        terms = [*self._common(), *self._varying()]
        family = study.model.family
        for name in family.own:
            self.priors[name] = _bambi(study.model.priors[name])
        if family.kind != "numbers" and family.kind != "positive":
            self.table["y"] = study.y.astype(int)
        if self.ordered:
            self.table["y"] = pd.Categorical(self.table["y"], ordered=True)
            self.priors["threshold"] = _bambi(
                study.model.priors["threshold"],
                transform=pm.distributions.transforms.ordered,
            )
        outcome = "p(y, trials)" if family.column == "trials" else "y"
        formulas = [f"{outcome} ~ {' + '.join(terms)}"]
        if family.column == "se":
            formulas.append("sigma ~ 0 + offset(log(se))")
        self.model = bmb.Model(
            bmb.Formula(*formulas),
            pd.DataFrame(self.table),
            family=family.bambi,
            priors=self.priors,
            center_predictors=False,
            extra_namespace=self.namespace,
        )

    def _common(self) -> list[str]:
        design, model = self.design, self.study.model
        priors = {
            term.where.start + level: model.priors[term.name].at(level)
            for term in design.terms
            if term.name in model.priors
            for level in range(term.width)
        }
        normal = [k for k, prior in priors.items() if prior.name == "Normal"]
        others = [k for k in priors if k not in normal]
        # Thresholds take the intercept's place, and their priors apply at the means.
        self.means = design.common.mean(axis=0) * self.ordered
        columns = design.common - self.means
        self.start = np.zeros(columns.shape[1])
        self.start[normal] = [priors[k].args["mu"] for k in normal]
        sds = np.array([priors[k].args["sigma"] for k in normal])
        _, sizes, turn = np.linalg.svd(columns[:, normal] * sds, full_matrices=False)
        spread = model.family.location(self.study.y, design.offset, self.study.known)[1]
        sizes /= np.sqrt(len(columns)) * spread
        self.basis = np.zeros((len(self.start), len(priors)))
        self.basis[normal, : len(normal)] = sds[:, None] * turn.T / sizes
        self.basis[others, range(len(normal), len(priors))] = 1

        self.table["fixed"] = design.offset + columns @ self.start
        sampled = columns @ self.basis
        self.names = []
        if len(normal) > 1:
            # One variable for them all compiles sooner than one each.
            self.namespace["turned"] = lambda _: sampled[:, : len(normal)]
            self.names.append("turned(fixed)")
            self.priors["turned(fixed)"] = bmb.Prior("Normal", mu=0, sigma=sizes)
        else:
            # A lone column has nothing to be turned against.
            others, self.start[:] = list(priors), 0
            self.basis = np.eye(len(self.start))[:, others]
            self.table["fixed"] = design.offset
        for k in others:
            # Bambi refuses a constant column, unless it is its own intercept.
            name = "Intercept" if design.names[k] == "Intercept" else f"x{k}"
            self.table[f"x{k}"], self.priors[name] = columns[:, k], _bambi(priors[k])
            self.names.append(name)
        terms = [name for name in self.names if name != "Intercept"]
        return [str(int("Intercept" in self.names)), *terms, "offset(fixed)"]

    def _coefficients(self) -> Any:
        """The common coefficients, inside the model that Bambi is building."""
        model = pm.modelcontext(None)
        sampled = [pm.math.flatten(model[name]) for name in self.names]
        if not sampled:
            return self.start
        beta = self.start + pm.math.dot(self.basis, pm.math.concatenate(sampled))
        if not self.ordered:
            return beta
        # Moving every threshold up is like lowering an intercept.
        moved = model["threshold"] - self.study.model.priors["threshold"].args["mu"]
        intercept = -moved.mean() - pm.math.dot(self.means, beta)
        return beta + intercept * (np.arange(len(self.start)) == 0)

    def _varying(self) -> list[str]:
        model, parts = self.study.model, []

        def coefficients() -> (
            Any
        ):  # Bambi copies priors, and would copy a method's owner.
            return self._coefficients()

        for g, grouping in enumerate(self.design.groupings):
            by = f"sparse(g{g})"
            self.table[f"g{g}"] = pd.Categorical(grouping.index, ordered=True)
            names = tuple(f"z{g}_{k}" for k in range(grouping.columns.shape[1]))
            sds = [
                model.priors[grouping.sd_name(term)].at(level)
                for term in grouping.terms
                for level in range(term.width)
            ]
            for k, name in enumerate(names):
                self.table[name] = grouping.columns[:, k]
                tied = (names, (k,)) if model.correlated else ((name,), (0,))
                found = self.evidence.get((g, k))
                self.priors[f"{name}|{by}"] = bmb.Prior(
                    "CorrelatedNormal",
                    dist=PartlyCentred(by, *tied, False, found, coefficients),
                    noncentered=False,
                    sigma=_bambi(sds[k]),
                    eta=LKJ_ETA,
                )
            parts.append(f"(0 + {' + '.join(names)}|{by})")
        return parts

    def draws(self, posterior: xr.Dataset) -> Draws:
        """The draws for `study.anchored`."""
        count = posterior.sizes["chain"] * posterior.sizes["draw"]

        def flat(name: str) -> np.ndarray:
            return posterior[name].to_numpy().reshape(count, -1)

        sampled = np.hstack([np.empty((count, 0)), *map(flat, self.names)])
        common = self.start + sampled @ self.basis.T
        own = {name: flat(name)[:, 0] for name in self.study.model.family.own}
        if self.ordered:
            own["threshold"] = flat("threshold") + (common @ self.means)[:, None]
        groupings = []
        for g, grouping in enumerate(self.design.groupings):
            by, size = f"sparse(g{g})", grouping.columns.shape[1]
            names = [f"z{g}_{k}|{by}" for k in range(size)]
            ties = None
            if self.study.model.correlated and size > 1:
                ties = np.tile(np.eye(size), (count, 1, 1))
                for i, j in zip(*np.triu_indices(size, 1), strict=True):
                    pair = flat(f"cor(z{g}_{i},z{g}_{j}|{by})")[:, 0]
                    ties[:, i, j] = ties[:, j, i] = pair
            sds = np.hstack([flat(f"{name}_sigma") for name in names])
            groupings.append(GroupDraws(sds, ties, np.stack([*map(flat, names)])))
        return Draws(common, tuple(groupings), own)


def _bambi(prior: Prior, **more: Any) -> bmb.Prior:
    args: Mapping[str, Any] = {k: np.asarray(v) for k, v in prior.args.items()}
    return bmb.Prior(prior.name, **args, **more)
