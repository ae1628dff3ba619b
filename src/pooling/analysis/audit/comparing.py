"""Whether a rival's answer differs from the model's by enough to matter."""

import numpy as np
import pandas as pd

from pooling.analysis.audit.rival import Rival, added_part
from pooling.analysis.engines.screen import Screened
from pooling.analysis.words import joined

# Either of these alone takes a 95% interval's misses from 5 to about 8 in 100.
MOVE = 0.5  # In posterior SDs.
WIDEN = 1.1
NARROW = 1.5
# In a very large file, another question's answer can lie many SDs away and still be as
# good as the same. No such allowance is made for bad values or a prior.
TRIFLE = 0.05  # Of the estimate.


def difference(base: Screened, found: Screened, rival: Rival) -> tuple[str, list[str]]:
    """A sentence on how the answer changes, if it does, and for which coefficients."""
    design = base.study.design
    split_terms = [
        term
        for term in design.terms
        if rival.split is not None and term.columns & set(rival.columns)
    ]
    split = [name for term in split_terms for name in term.labelled(term.name)]
    if rival.split is not None and _share_added(base, found, rival) > rival.split:
        return "The model's one coefficient hides this.", split

    ours = answers(base)
    theirs = found.estimates().rename(index={v: k for k, v in rival.same.items()})
    # A term that is split has a new meaning, unless the rival says where it went.
    shared = [
        name
        for name in ours.index
        if name in theirs.index and (name not in split or name in rival.same)
    ]
    ours, theirs = ours.loc[shared], theirs.loc[shared]
    shift, ratio = (theirs["mean"] - ours["mean"]).abs(), theirs["sd"] / ours["sd"]
    changed = {
        "moves": (shift > MOVE * np.minimum(ours["sd"], theirs["sd"]))
        & (rival.refit | (shift > TRIFLE * ours["mean"].abs())),
        "widens": ratio > WIDEN,
        "narrows": ratio < 1 / NARROW,
    }
    for way in ("widens", "narrows", "moves"):
        if way in rival.changes and (names := list(ours.index[changed[way]])):
            what = "estimate" if way == "moves" else "interval"
            return f"That {way} the {what} for {joined(names)}.", names
    return "", split


def answers(found: Screened) -> pd.DataFrame:
    """The coefficients that matter: the intercept only if there is no other."""
    table = found.estimates()
    return table.drop("Intercept", errors="ignore") if len(table) > 1 else table


def concerning(
    found: Screened, columns: tuple[str, ...], names: list[str]
) -> pd.DataFrame:
    """The estimates that are named, or that read one of the columns."""
    reading = [
        name
        for term in found.study.design.terms
        if term.columns & set(columns)
        for name in term.labelled(term.name)
    ]
    table = found.estimates()
    chosen = table[table.index.isin([*names, *reading])]
    return chosen if len(chosen) else answers(found)


def _share_added(base: Screened, found: Screened, rival: Rival) -> float:
    """The size of what the rival adds, over that of the least effect that it splits."""
    design, sizes = base.study.design, []
    for column in rival.columns:
        beta = np.zeros_like(base.mean)
        for term in design.terms:
            if column in term.columns:
                beta[term.where] = base.mean[term.where]
        if beta.any():
            sizes.append((design.common @ beta).std())
    return float(np.linalg.norm(added_part(base, found) @ found.mean) / min(sizes))
