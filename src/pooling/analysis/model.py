"""What is fitted. Every sentence about the model comes from here."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pooling.analysis.families import Family
from pooling.analysis.priors import Prior
from pooling.analysis.words import joined, number
from pooling.design import INTERCEPT, Formula, Product, Varying

LKJ_ETA = 2.0


@dataclass(frozen=True, eq=False)
class Model:
    """A model, in the file's names and units.

    Attributes:
        formula: The terms. An exposure is among them, as an offset.
        family: The distribution of the outcome.
        levels: The two values, the event last, or the ratings in order.
        correlated: Whether a grouping's varying terms have an LKJ(2) correlation.
        centres: Numeric predictors that enter less their means, with those means.
        spreads: Their SDs.
        anchors: For each grouping, the values of its varying columns at which the
            priors on its SDs and correlations are set. Estimates are given at zero.
        priors: For each term, SD and parameter of the family, under Bambi's name.
        parameters: For each of those names, the rows that it has in the estimates.
    """

    formula: Formula
    family: Family
    levels: tuple[str, ...]
    correlated: bool
    centres: Mapping[str, float]
    spreads: Mapping[str, float]
    anchors: Mapping[str, np.ndarray]
    priors: Mapping[str, Prior]
    parameters: Mapping[str, list[str]]

    @property
    def outcome(self) -> str:
        outcome = self.formula.outcome
        return outcome.name if outcome.function else outcome.columns[0]

    @property
    def scale(self) -> str:
        """What the coefficients measure."""
        event = self.levels[-1] if self.levels else ""
        return self.family.scale.format(outcome=self.outcome, event=event)

    @property
    def has_correlations(self) -> bool:
        return self.correlated and any(len(at) > 1 for at in self.anchors.values())

    def description(self) -> str:
        """A phrase to follow "We fitted"."""
        common = [t for t in self.formula.common if t and t[0].function != "offset"]
        offsets = [t for t in self.formula.common if t and t not in common]
        parts = (
            [f"common terms for {joined(map(_named, common))}"] if common[1:] else []
        )
        parts += [f"a common term for {_named(t)}" for t in common if not common[1:]]
        parts += [f"the fixed term {_named(term)}" for term in offsets]
        parts += map(self._varying, self.formula.varying)
        kind = f"a hierarchical {self.family.description} regression"
        return f"{kind} for {self.scale}, with {'; '.join(parts)}"

    def origin(self) -> str:
        """A sentence on where the intercept and the groups' offsets are measured."""
        if not self.formula.predictors:
            return ""
        places = [
            f"{name} is at its mean, {number(mean, self.spreads[name] / 10)}"
            for name, mean in self.centres.items()
        ]
        where = joined(places) if places else "every numeric term is zero"
        what = "The thresholds describe" if self.family.kind == "ordered" else None
        what = what or (
            "An intercept describes"
            if INTERCEPT in self.formula.common
            else "A group's intercept describes"
        )
        return (
            f"{what} a row in which {where}, with any category at its reference level."
        )

    def prior_table(self) -> pd.DataFrame:
        """A row a parameter, with its prior in the file's units."""
        rows = {
            row: str(prior.at(level))
            for name, prior in self.priors.items()
            for level, row in enumerate(self.parameters[name])
        }
        for name, anchor in self.anchors.items():
            if self.correlated and len(anchor) > 1:
                rows[f"correlations by {name}"] = f"LKJ({LKJ_ETA:g})"
        return pd.Series(rows, name="prior").rename_axis("parameter").to_frame()

    def prior_notes(self) -> list[str]:
        """Sentences on priors that are not set where the estimates are given."""
        notes = [
            f"The priors on 1|{name}_sigma and on the correlations by {name} apply "
            "where the numeric terms that vary are at their means."
            for name, anchor in self.anchors.items()
            if anchor.any()
        ]
        if self.family.kind == "ordered":
            notes.append(
                "The thresholds are kept in order, and their priors apply where every "
                "term is at its mean."
            )
        return notes

    def _varying(self, varying: Varying) -> str:
        slopes = [_named(term) for term in varying.terms if term]
        parts = ["an intercept"] * (INTERCEPT in varying.terms)
        if slopes:
            parts.append(f"{'slopes' if slopes[1:] else 'a slope'} on {joined(slopes)}")
        if len(self.anchors[varying.name]) == 1:
            return f"{parts[0]} that varies by {varying.name}"
        how = "are correlated" if self.correlated else "are independent"
        return f"{' and '.join(parts)} that vary by {varying.name} and {how}"


def _named(term: Product) -> str:
    return ":".join(factor.name for factor in term)
