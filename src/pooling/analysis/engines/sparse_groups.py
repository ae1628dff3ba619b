"""Group terms whose memory grows with the rows, and not with rows times groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from formulae.categorical import CategoricalBox, Encoding
from scipy.sparse import csr_array, eye_array


def sparse(groups: pd.Series) -> CategoricalBox:
    """Write `(x|sparse(group))` for `(x|group)`: the same model, in less memory.

    Bambi's formula library otherwise fills a table with a row for each observation
    and a column for each group. Pass this function in `extra_namespace`.
    """
    return CategoricalBox(groups, _SparseIndicators(), levels=None)


@dataclass(frozen=True)
class _Contrasts:
    matrix: csr_array
    labels: list[str]


class _SparseIndicators(Encoding):
    def code_with_intercept(self, levels: Sequence[str]) -> _Contrasts:
        matrix = eye_array(len(levels), dtype=int, format="csr")
        return _Contrasts(matrix, [str(level) for level in levels])

    def code_without_intercept(self, levels: Sequence[str]) -> _Contrasts:
        raise ValueError("sparse() belongs after the bar, as in (1|sparse(group)).")
