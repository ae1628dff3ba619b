"""The outcome: which family it takes, and its values as that family needs them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pooling.analysis import families
from pooling.analysis.families import FAMILIES, Family
from pooling.analysis.request import Request
from pooling.design import Formula, outcome_values
from pooling.reading import InputError, Records, listed, no_then_yes, quoted

MAX_RATINGS = 20


@dataclass(frozen=True, eq=False)
class Outcome:
    """`y` as it is fitted. For two values or ratings, it numbers `levels` from 0."""

    family: Family
    y: np.ndarray
    levels: tuple[str, ...] = ()


def read_outcome(records: Records, formula: Formula, request: Request) -> Outcome:
    name = formula.outcome.name
    if formula.outcome.function:
        values = pd.Series(outcome_values(formula, records.data))
    else:
        values = records.data[formula.outcome.columns[0]]
    if values.nunique() == 1:
        raise InputError(
            f"Column {quoted(name)} has the same value in every row, so nothing can be "
            "learnt from it. Choose another column."
        )
    row_each = bool(request.exposure) and any(
        not records.data.duplicated(list(each.by)).any() for each in formula.varying
    )
    family = _family(values, request, row_each)
    if name in records.codes and family.kind not in ("two values", "ordered"):
        values = pd.Series(records.codes[name])  # A labelled scale, as its numbers.
    if family.kind in ("two values", "ordered"):
        choose = _two_levels if family.kind == "two values" else _ordered_levels
        codes, distinct = pd.factorize(values, sort=True)
        found = [str(level).removesuffix(".0") for level in distinct]
        levels = choose(name, found, request)
        places = np.array([levels.index(level) for level in found], float)
        return Outcome(family, places[codes], levels)
    if isinstance(values.dtype, pd.CategoricalDtype):
        raise InputError(
            f"The outcome {quoted(name)} holds words: {listed(values.cat.categories)}. "
            "If they are ordered ratings, add --family cumulative, and list them from "
            "lowest to highest with --order FIRST,SECOND,... If one means that there "
            "was no answer, name it with --missing."
        )
    y = values.to_numpy(float)
    if family.kind == "positive":
        require(records, name, y, y > 0, f"above zero for the {family.name} family")
    if family.kind == "counts":
        require(records, name, y, is_count(y), "a count: a whole number from 0 up")
    if request.trials:
        trials = known_by_row(records, request)["trials"]
        require(records, name, y, y <= trials, f"at most {quoted(request.trials)}")
    return Outcome(family, family.transform(y))


def known_by_row(records: Records, request: Request) -> Mapping[str, np.ndarray]:
    """Each row's `trials`, `se` or `exposure`, where the request names a column."""
    known = {}
    for option in ("trials", "se", "exposure"):
        if (asked := getattr(request, option)) is None:
            continue
        name = records.names[asked]
        if isinstance(records.data[name].dtype, pd.CategoricalDtype):
            raise InputError(f"Column {quoted(name)} must hold numbers for --{option}.")
        values = records.data[name].to_numpy(float)
        require(records, name, values, values > 0, f"above zero for --{option}")
        if option == "trials":
            require(records, name, values, is_count(values), "a whole number")
        known[option] = values.astype(int) if option == "trials" else values
    return known


def is_count(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values == values.round())


def require(
    records: Records, name: str, values: np.ndarray, good: np.ndarray, rule: str
) -> None:
    if not good.all():
        first = int(good.argmin())
        raise InputError(
            f"Each value of {quoted(name)} must be {rule}, but {records.line_word} "
            f"{records.lines[first]} has {values[first]:g} (rows at fault: "
            f"{(~good).sum():,}). Correct it, or leave it out with --missing."
        )


def level_called(asked: str, levels: list[str], name: str) -> str:
    """The level that the user means, whatever its letter case."""
    loose = [each for each in levels if each.casefold() == asked.strip().casefold()]
    if asked in levels or len(loose) == 1:
        return asked if asked in levels else loose[0]
    raise InputError(
        f"Column {quoted(name)} has no value {quoted(asked)}. It has {listed(levels)}."
    )


def _family(values: pd.Series, request: Request, row_each: bool) -> Family:
    """With a group for each row, its own effect allows for extra variation."""
    implied = {
        "trials": families.BINOMIAL,
        "exposure": families.POISSON if row_each else families.NEGATIVE_BINOMIAL,
        "se": families.KNOWN_ERRORS,
        "order": families.CUMULATIVE,
        "event": families.BERNOULLI,
    }
    given = [option for option in implied if getattr(request, option)]
    if request.family is None:
        plain = families.BERNOULLI if values.nunique() == 2 else families.GAUSSIAN
        family = implied[given[0]] if given else plain
    elif request.family not in FAMILIES:
        raise InputError(
            f"There is no family {quoted(request.family)}. Choose from "
            f"{listed(FAMILIES, most=len(FAMILIES))}."
        )
    else:
        family = FAMILIES[request.family]
        family = implied["se"] if request.se and family.name == "gaussian" else family
    suits = {
        "trials": family.column == "trials",
        "se": family.column == "se",
        "exposure": family.takes_exposure,
        "order": family.kind == "ordered",
        "event": family.kind == "two values",
    }
    for option in given:
        if not suits[option]:
            raise InputError(f"--{option} does not go with the {family.name} family.")
    if family.column and family.column not in given:
        raise InputError(f"The {family.name} family needs --{family.column} COLUMN.")
    return family


def _two_levels(name: str, found: list[str], request: Request) -> tuple[str, ...]:
    if len(found) != 2:
        raise InputError(
            f"A yes-or-no outcome has two values, but {quoted(name)} has "
            f"{len(found):,}: {listed(found)}. Leave some out with --missing."
        )
    if request.event is None:
        return no_then_yes(found)
    event = level_called(request.event, found, name)
    return tuple(sorted(found, key=event.__eq__))


def _ordered_levels(name: str, found: list[str], request: Request) -> tuple[str, ...]:
    if not 2 < len(found) <= MAX_RATINGS:
        raise InputError(
            f"The cumulative family takes 3 to {MAX_RATINGS} ratings, and "
            f"{quoted(name)} has {len(found):,}. Leave out --family and --order."
        )
    if not request.order:
        # Words that stand alphabetically were never put in order by anyone.
        numbered = all(level.lstrip("-")[:1].isdigit() for level in found)
        if not numbered and found == sorted(found, key=str.casefold):
            raise InputError(
                f"List the ratings of {quoted(name)} from lowest to highest, with "
                f"--order FIRST,SECOND,... They are {listed(found, most=MAX_RATINGS)}."
            )
        return tuple(found)
    asked = request.order if len(request.order) > 1 else request.order[0].split(",")
    spelled = {level.casefold(): level for level in found}
    # A rating that nobody gave has no threshold of its own.
    order = dict.fromkeys(spelled.get(each.strip().casefold()) for each in asked)
    if lacking := [level for level in found if level not in order]:
        raise InputError(f"--order lacks {listed(lacking)}, found in {quoted(name)}.")
    return tuple(level for level in order if level is not None)
