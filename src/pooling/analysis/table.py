"""Read the columns that a request names, and spell its formula as the file does."""

from dataclasses import replace

import pandas as pd

from pooling.analysis.outcome import level_called
from pooling.analysis.request import Request
from pooling.reading import InputError, Records, quoted, read_columns


def read(data: pd.DataFrame | None, request: Request) -> tuple[Records, Request]:
    """The table, and the same request in the file's own spelling."""
    formula = request.asked()
    known = [name for name in (request.trials, request.exposure, request.se) if name]
    values = [*formula.outcome.columns, *formula.predictors, *known]
    records = read_columns(
        request.file if data is None else data,  # type: ignore[arg-type]
        ids=formula.groups,
        values=values,
        categorical=[_among(n, values, "--categorical") for n in request.categorical],
        missing=request.missing,
        sheet=request.sheet,
    )
    spell = records.names.__getitem__
    if request.formula is not None:
        request = replace(request, formula=str(formula.renamed(spell)))
    else:
        _check_named_once([*values, *request.groups], records)
        request = replace(
            request,
            outcome=spell(formula.outcome.columns[0]),
            predictors=tuple(map(spell, request.predictors)),
            groups=tuple(map(spell, request.groups)),
        )
    names = {**records.names, **{name: name for name in records.data.columns}}
    records = replace(records, names=names)
    return _with_references(records, request), request


def without(records: Records, rows: "pd.Series[bool]") -> Records:
    """The table less some rows, for a rival model."""
    keep = ~rows.to_numpy()
    return replace(
        records,
        data=records.data[keep].reset_index(drop=True),
        others=records.others[keep].reset_index(drop=True),
        lines=records.lines[keep],
        codes={name: codes[keep] for name, codes in records.codes.items()},
    )


def with_group(records: Records, *names: str) -> Records:
    """The table with unused columns among its own. An empty cell is a group too."""
    more = {
        name: records.others[name].cat.codes
        for name in names
        if name not in records.data
    }
    return replace(records, data=pd.concat([records.data, pd.DataFrame(more)], axis=1))


def _among(name: str, columns: list[str], option: str) -> str:
    for column in columns:
        if column.strip().casefold() == name.strip().casefold():
            return column
    raise InputError(f"{option} names {quoted(name)}, which the model does not use.")


def _check_named_once(asked: list[str], records: Records) -> None:
    spelled = [records.names[name] for name in asked]
    for name in spelled:
        if spelled.count(name) > 1:
            raise InputError(f"Column {quoted(name)} is named twice. Give it one part.")


def _with_references(records: Records, request: Request) -> Records:
    data, formula = records.data.copy(deep=False), request.asked()
    for choice in request.reference:
        asked, equals, level = choice.partition("=")
        if not equals:
            raise InputError(f"Write --reference COLUMN=LEVEL, not {quoted(choice)}.")
        name = _among(asked, list(formula.predictors), "--reference")
        if not isinstance(data[name].dtype, pd.CategoricalDtype):
            if name not in formula.coded:
                raise InputError(
                    f"Column {quoted(name)} holds numbers, so it has no reference "
                    "level. If they are codes, name it with --categorical too."
                )
            data[name] = as_category(data[name])
        levels = list(data[name].cat.categories)
        first = level_called(level, levels, name)
        data[name] = data[name].cat.reorder_categories(sorted(levels, key=first.__ne__))
    return replace(records, data=data)


def as_category(numbers: pd.Series) -> "pd.Categorical[str]":
    """Numbers as levels in their own order, with 1.0 written "1"."""
    codes, values = pd.factorize(numbers, sort=True)
    labels = pd.Index([str(value).removesuffix(".0") for value in values])
    return pd.Categorical.from_codes(codes, labels, ordered=True)
