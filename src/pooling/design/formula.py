"""A Bambi formula as data, which can be changed and written out again."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from formulae import model_description

from pooling.design.errors import DesignError
from pooling.design.functions import ALLOWED, CODINGS

MAX_CHARACTERS = 5000
RESERVED = {"Intercept", "sigma", "chain", "draw", "1", "__obs__"}
RESERVED |= {"alpha", "kappa", "nu", "threshold"}

_END = "end_of_formula"
_QUOTED = r"""`[^`]*`|'[^']*'|"[^"]*\""""
_WORD = r"[^\W\d_][\w.]*"
_ARGUMENTS = ""
for _ in range(8):  # The deepest nesting of brackets in a call.
    _ARGUMENTS = rf"""(?:{_QUOTED}|[^()`'"]|\({_ARGUMENTS}\))*+"""
_FACTOR = re.compile(rf"{_WORD}\s*\({_ARGUMENTS}\)|\{{[^{{}}]*\}}|`[^`]*`|{_WORD}")
_NAME = re.compile(rf"""`[^`]*`|'[^']*'|"[^"]*"|{_WORD}(\s*\(|\s*=(?!=))?""")


@dataclass(frozen=True, order=True)
class Factor:
    """A column, or a call such as ``log(x)``: its text, Bambi's name and columns."""

    code: str
    name: str
    columns: tuple[str, ...]
    function: str = ""

    @classmethod
    def of(cls, column: str) -> "Factor":
        if "`" in column:
            raise DesignError(f"A formula cannot name {column!r}. Rename that column.")
        bare = re.fullmatch(_WORD, column) and column not in ("True", "False", "None")
        name = f"`{column}`" if column in RESERVED else column
        return cls(column if bare else f"`{column}`", name, (column,))

    @classmethod
    @lru_cache(maxsize=1000)
    def parse(cls, code: str) -> "Factor":
        if code.startswith("`") or re.fullmatch(_WORD, code):
            return cls.of(code.strip("`"))
        for match in _NAME.finditer(code):
            called = match[0].rstrip("( \t")
            if match[0].endswith("(") and called not in ALLOWED:
                known = ", ".join(sorted(f for f in ALLOWED if "." not in f))
                raise DesignError(
                    f"A formula cannot call {called!r}. It can call {known}. If that "
                    "is part of a column's name, put the name in backticks."
                )
        [term] = _describe(f"0 + {code}", code).common_terms
        read = term.var_names - {"Sum", "Treatment"}
        named = (match[0].strip("`") for match in _NAME.finditer(code))
        columns = tuple(dict.fromkeys(name for name in named if name in read))
        return cls(code, term.name, columns, term.name.partition("(")[0])

    def renamed(self, rename: Callable[[str], str]) -> "Factor":
        """The same factor, with each column's code replaced."""

        def swap(match: re.Match[str]) -> str:
            column = match[0].strip("`")
            return rename(column) if column in self.columns else match[0]

        return Factor.parse(_NAME.sub(swap, self.code))


# A term is a product of factors. The empty product is the intercept.
type Product = tuple[Factor, ...]
INTERCEPT: Product = ()


@dataclass(frozen=True)
class Varying:
    """The terms that vary by one grouping: a column, or several combined."""

    by: tuple[str, ...]
    terms: tuple[Product, ...] = (INTERCEPT,)

    @property
    def name(self) -> str:
        return ":".join(self.by)

    def __str__(self) -> str:
        by = ":".join(Factor.of(column).code for column in self.by)
        return f"({written(self.terms)}|{by})"


@dataclass(frozen=True)
class Formula:
    """An outcome, common terms, and the terms that vary by each grouping."""

    outcome: Factor
    common: tuple[Product, ...]
    varying: tuple[Varying, ...]

    @classmethod
    def parse(cls, text: str) -> "Formula":
        """Read a formula. `formulae` expands it, with a stand-in for each factor."""
        _check_text(text)
        factors: dict[Factor, str] = {}

        def stand_in(match: re.Match[str]) -> str:
            return factors.setdefault(Factor.parse(match[0]), f"f{len(factors)}")

        description = _describe(_FACTOR.sub(stand_in, text), text)
        if description.response is None:
            raise DesignError(f"The formula {text!r} needs an outcome, before a ~.")
        originals = {name: factor for factor, name in factors.items()}

        def product(name: str) -> Product:
            if name == "Intercept":
                return INTERCEPT
            if not set(name.split(":")) <= set(originals):
                raise DesignError(f"The formula {text!r} has a stray {name!r}.")
            return tuple(originals[part] for part in dict.fromkeys(name.split(":")))

        varying: dict[Product, list[Product]] = {}
        for term in description.group_terms:
            by = product(term.factor.name)
            if any(factor.function for factor in by):
                raise DesignError("After a |, name the group's column, and no call.")
            varying.setdefault(by, []).append(product(term.expr.name))
        return cls(
            product(description.response.term.name)[0],
            _tidy(product(term.name) for term in description.common_terms),
            tuple(
                Varying(tuple(factor.columns[0] for factor in by), _tidy(terms))
                for by, terms in varying.items()
            ),
        )

    @classmethod
    def of(
        cls,
        outcome: str,
        common: Sequence[str],
        groups: Sequence[str],
        slopes: Sequence[str] = (),
        *,
        intercept: bool = True,
    ) -> "Formula":
        """``outcome ~ common + (slopes|group) + ...``, from the names of columns."""
        start = (INTERCEPT,) if intercept else ()
        varying = (INTERCEPT, *((Factor.of(name),) for name in slopes))
        return cls(
            Factor.of(outcome),
            (*start, *((Factor.of(name),) for name in common)),
            tuple(Varying((group,), varying) for group in groups),
        )

    def __str__(self) -> str:
        parts = [written(self.common), *map(str, self.varying)]
        return f"{self.outcome.code} ~ {' + '.join(parts)}"

    @property
    def factors(self) -> tuple[Factor, ...]:
        """Each factor on the right of the formula, once."""
        terms = [*self.common, *(t for each in self.varying for t in each.terms)]
        return tuple(dict.fromkeys(factor for term in terms for factor in term))

    @property
    def predictors(self) -> tuple[str, ...]:
        """The columns that the terms read."""
        return tuple(dict.fromkeys(c for f in self.factors for c in f.columns))

    @property
    def coded(self) -> set[str]:
        """The columns that a call such as C() makes into categories."""
        return {c for f in self.factors if f.function in CODINGS for c in f.columns}

    @property
    def groups(self) -> tuple[str, ...]:
        """The columns that the groupings read."""
        return tuple(dict.fromkeys(c for each in self.varying for c in each.by))

    def with_terms(self, *terms: Product) -> "Formula":
        """With further common terms."""
        return replace(self, common=_tidy([*self.common, *terms]))

    def with_varying(self, more: Varying) -> "Formula":
        """With further varying terms, in a grouping that may be new."""
        terms = {each.by: each.terms for each in self.varying}
        terms[more.by] = _tidy([*terms.get(more.by, ()), *more.terms])
        return replace(self, varying=tuple(Varying(*item) for item in terms.items()))

    def map(self, change: Callable[[Factor], Factor]) -> "Formula":
        """With each factor on the right changed."""

        def changed(terms: Iterable[Product]) -> tuple[Product, ...]:
            return _tidy(tuple(map(change, term)) for term in terms)

        varying = (Varying(each.by, changed(each.terms)) for each in self.varying)
        return Formula(self.outcome, changed(self.common), tuple(varying))

    def renamed(self, rename: Callable[[str], str]) -> "Formula":
        """With each column under another name."""

        def change(factor: Factor) -> Factor:
            return factor.renamed(lambda column: Factor.of(rename(column)).code)

        new = self.map(change)
        varying = (Varying(tuple(map(rename, v.by)), v.terms) for v in new.varying)
        return Formula(change(self.outcome), new.common, tuple(varying))


def written(terms: Sequence[Product]) -> str:
    """A sum of terms, as a formula spells it."""
    products = [":".join(factor.code for factor in term) for term in terms if term]
    if INTERCEPT not in terms:
        return " + ".join(["0", *products])
    return " + ".join(products) or "1"


def _tidy(terms: Iterable[Product]) -> tuple[Product, ...]:
    """Each term once, whatever the order of its factors, and the intercept first."""
    distinct: dict[frozenset[Factor], Product] = {}
    for term in terms:
        distinct.setdefault(frozenset(term), term)
    return tuple(sorted(distinct.values(), key=bool))


def _check_text(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise DesignError(f"A formula may have {MAX_CHARACTERS:,} characters at most.")
    bare = re.sub(_QUOTED, "", text)
    slips = {
        "`": "has a backtick that is not closed",
        "||": "has ||. Write one bar, and ask for uncorrelated terms by the option",
        "^": "has ^. Write a power with two stars, as in I(x**2)",
    }
    for mark, cause in slips.items():
        if mark in bare:
            raise DesignError(f"The formula {text!r} {cause}.")


def _describe(code: str, shown: str) -> Any:
    try:
        description = model_description(f"{code} + {_END}")
        # The parser stops at a slip without a word, so see that it reached the end.
        names = [term.name for term in description.terms]
        del description.common_terms[names.index(_END)]
    except Exception as error:  # Its parser raises many kinds, with no common base.
        raise DesignError(
            f"Cannot read the formula {shown!r}. It should look like "
            "y ~ x + (x|group), with backticks around a name that has spaces or signs."
        ) from error
    return description
