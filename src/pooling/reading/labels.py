"""What the value labels and the measure of a Stata or SPSS column imply."""

import numpy as np

from pooling.reading.cells import as_text, readings
from pooling.reading.errors import as_categorical, as_missing, quoted
from pooling.reading.table import Column, Floats, Table


def labels_make_a_category(table: Table, column: Column, values: Floats) -> bool:
    """Decide for a column of numbers. Refuse what may be a code for no answer."""
    labels = {readings(code)[0]: label for code, label in column.labels.items()}
    labelled = [code for code in labels if np.isfinite(code)]
    seen = np.unique(values)
    plain = np.setdiff1d(seen, labelled)
    if len(seen) <= 2:
        return len(plain) < len(seen)
    codes = _codes(values, plain, labelled) if len(plain) < len(seen) else []
    if codes and not column.is_literal:
        raise column.refusal(
            f"has {table.locate(column, values == codes[0])}, labelled "
            f"{quoted(labels[codes[0]])}, at the edge of its values, like a "
            f"code for no answer. Add {as_missing(column.name, *map(as_text, codes))} "
            f"to leave such rows out, or {as_missing(column.name, '')} (with nothing "
            "after the sign) if the values are real."
        )
    if 0 < len(plain) < len(seen):
        table.note(column, "the values were read as numbers, though some have labels.")
    if column.kind == "nominal" and 0 < len(plain) <= 12 and not (seen % 1).any():
        fix = f"Add {as_categorical(column.name)} if they are codes for categories."
        table.doubt(column, f"SPSS calls the numbers nominal. {fix}")
    return not plain.size


def _codes(values: Floats, plain: Floats, labelled: list[float]) -> list[float]:
    """Labelled values beyond a quantity's edge, or apart from a scale's own run."""
    scale = np.union1d(plain, labelled)
    breaks = np.diff(scale) > np.diff(plain).max(initial=1)
    runs = np.split(scale, np.flatnonzero(breaks) + 1)
    run = max(runs, key=lambda each: np.isin(values, each).sum())
    if plain.size and not (run[0] in labelled and run[-1] in labelled):
        run = plain  # Labels at both ends are a scale's anchors; at one end, a code.
    elif len(run) == 1 or np.isin(values, run).mean() <= 0.5:
        return []  # Codes such as 10, 20, 30 form no run to stand apart from.
    return [c for c in labelled if c in values and not run[0] <= c <= run[-1]]
