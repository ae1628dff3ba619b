"""What every chapter sets before it starts: the seed, the look and the intervals."""

import logging
import os
import warnings
from pathlib import Path

SEED = int(os.environ.get("POOLING_SEED", "109"))


def setup() -> None:
    """Use the book's figure style and 95% equal-tailed intervals in this session."""
    # Imported here so that the command line starts at once.
    import matplotlib.pyplot as plt
    import pandas as pd
    from arviz_base import rcParams

    plt.style.use(Path(__file__).parent / "plots" / "book.mplstyle")
    pd.set_option("display.precision", 3)
    rcParams["stats.ci_prob"] = 0.95
    rcParams["stats.ci_kind"] = "eti"
    quieten_libraries()


def quieten_libraries() -> None:
    """Silence the routine messages of PyMC and Bambi, and warnings of no use."""
    # Each announces what it is about to fit. Their warnings still show.
    for library in ("pymc", "bambi"):
        logging.getLogger(library).setLevel(logging.WARNING)
    # Raised inside Bambi and ArviZ, and nothing that a reader can act on.
    warnings.filterwarnings("ignore", "DataTree.ds is deprecated", FutureWarning)
    warnings.filterwarnings("ignore", "Dataset.to_array is deprecated", FutureWarning)
    # About PyTensor's C backend. PyMC compiles with Numba, which has its own BLAS.
    warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS", UserWarning)
