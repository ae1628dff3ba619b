"""Read a user's own file or data frame into a tidy table.

The reader knows nothing of models, and imports neither Bambi nor PyMC. The forms
that it accepts are listed in docs/input-files.md.
"""

from pooling.reading.categories import no_then_yes
from pooling.reading.columns import read_columns
from pooling.reading.errors import InputError, listed, quoted
from pooling.reading.limits import MAX_BYTES, MAX_LEVELS, MAX_ROWS
from pooling.reading.records import Doubt, DroppedRow, Records
from pooling.reading.study import GROUP, OUTCOME, Predictor, Study, read_study

__all__ = [
    "GROUP",
    "MAX_BYTES",
    "MAX_LEVELS",
    "MAX_ROWS",
    "OUTCOME",
    "Doubt",
    "DroppedRow",
    "InputError",
    "Predictor",
    "Records",
    "Study",
    "listed",
    "no_then_yes",
    "quoted",
    "read_columns",
    "read_study",
]
