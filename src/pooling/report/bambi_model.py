"""A study's model as Bambi must be given it: names, formula and priors, as data.

No sampler is imported here. `bambi_code` writes these parts out.
"""

import keyword
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

from pooling.analysis.priors import Prior
from pooling.analysis.study import Study
from pooling.design import Factor, Formula, Grouping, Product, Term, Varying
from pooling.design.formula import RESERVED, written
from pooling.design.functions import ALLOWED

# Past this many rows times groups, Bambi's table of indicators takes too much memory.
MOST_DENSE_CELLS = 5_000_000
_TAKEN = RESERVED | ALLOWED | {"mu", "p", "np", "sparse", "log_se", *keyword.kwlist}


@dataclass(frozen=True, eq=False)
class BambiModel:
    study: Study

    @cached_property
    def names(self) -> dict[str, str]:
        """For each column and combined grouping, its name or the nearest safe one."""
        combined = [each.name for each in self.study.model.formula.varying]
        wanted = list(dict.fromkeys([*self.study.records.data, *combined]))
        names = {name: name for name in wanted if _word(name) == name not in _TAKEN}
        for name in wanted:
            word = _word(name)
            while name not in names:
                if word not in _TAKEN and word not in names.values():
                    names[name] = word
                word += "_"
        return {name: names[name] for name in wanted}

    def known(self, option: str) -> str:
        """The column of trials or of standard errors."""
        asked = getattr(self.study.request, option)
        return self.names[self.study.records.names[asked]]

    @cached_property
    def formula(self) -> Formula:
        renamed = self.study.model.formula.renamed(self.names.__getitem__)
        varying = (
            Varying(
                (self._by(each),), tuple(self._varying(each, t) for t in each.terms)
            )
            for each in self.study.design.groupings
        )
        return replace(renamed, varying=tuple(varying))

    @property
    def outcome(self) -> str:
        """The left side of the formula."""
        outcome, model = self.formula.outcome, self.study.model
        if model.family.kind == "positive":
            return f"log({outcome.code})"
        if model.family.column == "trials":
            return f"p({outcome.code}, {self.known('trials')})"
        if outcome.function and model.family.kind == "two values":
            return f"I({outcome.code} == {model.levels[-1]})"
        if outcome.function and model.family.kind == "ordered":
            return f"C({outcome.code})"
        return outcome.code

    @property
    def outcome_name(self) -> str:
        """Bambi's name for it, in which a call is spaced afresh."""
        outcome = self.formula.outcome
        return self.outcome.replace(outcome.code, outcome.name)

    @property
    def parts(self) -> list[str]:
        """The right side of the formula: the common terms, and then each grouping."""
        bars = (f"({written(v.terms)}|{v.by[0]})" for v in self.formula.varying)
        common = self.formula.common
        if self.study.model.family.kind == "ordered":
            common = tuple(filter(None, common))  # Thresholds replace the intercept.
        return [written(common), *bars]

    def common_name(self, term: Term) -> str:
        return _name(self._renamed(term.factors)) or "Intercept"

    @property
    def common_priors(self) -> dict[str, Prior]:
        priors = self.study.model.priors
        terms = (term for term in self.study.design.terms if term.name in priors)
        return {self.common_name(term): priors[term.name] for term in terms}

    @property
    def sd_priors(self) -> dict[str, Prior]:
        """The prior on each varying term's SD, under the name of the term."""
        return {
            f"{_name(self._varying(grouping, term)) or 1}|{self._by(grouping)}": (
                self.study.model.priors[grouping.sd_name(term)]
            )
            for grouping in self.study.design.groupings
            for term in grouping.terms
        }

    def is_sparse(self, grouping: Grouping) -> bool:
        return len(grouping.index) * len(grouping.labels) > MOST_DENSE_CELLS

    def _by(self, grouping: Grouping) -> str:
        name = self.names[grouping.name]
        return f"sparse({name})" if self.is_sparse(grouping) else name

    def _renamed(self, factors: Product) -> Product:
        return tuple(factor.renamed(self.names.__getitem__) for factor in factors)

    def _varying(self, grouping: Grouping, term: Term) -> Product:
        factors = self._renamed(term.factors)
        product = " * ".join(factor.code for factor in factors)
        if self.study.model.anchors[grouping.name][term.where].any():
            return (Factor.parse(f"center({product})"),)
        if term.levels is None and len(factors) > 1:
            # Bambi would build a:b as a slope that does not vary by group.
            return (Factor.parse(f"I({product})"),)
        return factors


def _name(factors: Product) -> str:
    return ":".join(factor.name for factor in factors)


def _word(name: str) -> str:
    """Letters and digits of any script, which is all that Bambi's parser reads."""
    word = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name)))
    if re.fullmatch(r"[^\W_]\w*", name):
        word = name
    return word if word[:1].isalpha() else f"column_{word}"
