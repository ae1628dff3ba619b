"""One outcome, one grouping and some predictors, under names safe in any formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from pooling.reading.categories import no_then_yes
from pooling.reading.cells import as_text
from pooling.reading.columns import read_columns
from pooling.reading.errors import InputError, listed, quoted
from pooling.reading.records import DroppedRow

OUTCOME = "y"
GROUP = "group"


@dataclass(frozen=True)
class Predictor:
    """A column of `Study.data`, the file's name for it, and a category's levels."""

    column: str
    name: str
    levels: tuple[str, ...] = ()

    @property
    def is_category(self) -> bool:
        return bool(self.levels)

    @property
    def reference(self) -> str | None:
        return self.levels[0] if self.levels else None


@dataclass(frozen=True, eq=False)
class Study:
    """A user's data as columns "y", "group", "x1", "x2" and so on. Nothing is centred.

    A two-valued outcome is 0 and 1, which `outcome_levels` names. `slope_can_vary`
    says whether "x1" varies within two groups. The rest is as in `Records`.
    """

    data: pd.DataFrame
    names: Mapping[str, str]
    predictors: tuple[Predictor, ...]
    outcome_levels: tuple[str, str] | None
    slope_can_vary: bool
    dropped: tuple[DroppedRow, ...]
    notes: tuple[str, ...]
    source: str

    @property
    def is_binary(self) -> bool:
        return self.outcome_levels is not None

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(self.data[GROUP].cat.categories)


def read_study(
    file: str | PathLike[str],
    *,
    outcome: str,
    predictors: str | Sequence[str] = (),
    group: str,
    sheet: str | int | None = None,
) -> Study:
    """Read a file as `read_columns` does. The outcome is numbers, or any two values."""
    if isinstance(predictors, str):
        predictors = [predictors] if predictors else []
    read = read_columns(file, ids=[group], values=[outcome, *predictors], sheet=sheet)
    keys = {f"x{number}": name for number, name in enumerate(predictors, start=1)}
    asked = {OUTCOME: outcome, GROUP: group, **keys}
    names = {key: read.names[name] for key, name in asked.items()}
    if len(set(names.values())) < len(names):
        raise InputError(f"A column was asked for twice: {listed(names.values())}.")
    data = pd.DataFrame({key: read.data[name] for key, name in names.items()})
    levels = {k: tuple(data[k].cat.categories) for k in data.select_dtypes("category")}
    found = levels.get(OUTCOME) or sorted(data[OUTCOME].unique())
    outcome_levels = no_then_yes(map(as_text, found)) if len(found) == 2 else None
    if outcome_levels:
        data[OUTCOME] = (data[OUTCOME].map(as_text) == outcome_levels[1]).astype(int)
    elif names[OUTCOME] in read.codes:
        data[OUTCOME] = read.codes[names[OUTCOME]]
    elif OUTCOME in levels:
        raise InputError(
            "The outcome must be numbers or have two values, but column "
            f"{quoted(names[OUTCOME])} has {listed(found)}. Recode it."
        )
    return Study(
        data,
        names,
        tuple(Predictor(key, names[key], levels.get(key, ())) for key in keys),
        outcome_levels,
        bool(keys and (data.groupby(GROUP)["x1"].nunique() > 1).sum() > 1),
        read.dropped,
        (*read.notes, *(doubt.text for doubt in read.doubts)),
        read.source,
    )
