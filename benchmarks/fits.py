"""Race the fits as taught against Bambi's defaults, on one core (Linux).

    python benchmarks/fits.py

The taught fit is the chapter's own cell. Its peer is the same model and priors in
Bambi's usual spelling, fitted by `fit()` with only the chains and the seed set. Both
run once untimed, so that both compile from a warm cache.
"""

import os

# Thread pools read these when they are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")

import contextlib
import io
import time
import warnings
from collections.abc import Callable
from typing import Any

import arviz as az
import bambi as bmb
import xarray as xr

from pooling.notebooks.course import ROOT
from pooling.notebooks.myst import CODE
from pooling.notebooks.page import read_page

Names = dict[str, Any]


def taught(chapter: str, result: str) -> tuple[Names, Callable[[], xr.DataTree]]:
    """Run a chapter as far as the cell that makes `result`, and return that cell."""
    names: Names = {}
    for block in read_page(ROOT / "chapters" / chapter).unsolved:
        if block.kind == CODE and "assertion" not in block.tags:
            exec(block.text, names)
            if result in names:
                break

    def refit() -> xr.DataTree:
        exec(block.text, names)
        return names[result]

    return names, refit


def retail_peer(names: Names) -> bmb.Model:
    varying = bmb.Prior("Normal", mu=0, sigma=names["scale_prior"])
    priors = {
        **dict.fromkeys(["Intercept", "x"], names["mean_prior"]),
        **dict.fromkeys(["1|series", "x|series"], varying),
        "sigma": names["scale_prior"],
    }
    return bmb.Model("y ~ x + (x|series)", names["retail"], priors=priors)


def schools_peer(formula: str) -> Callable[[Names], bmb.Model]:
    return lambda names: bmb.Model(formula, names["schools"], priors=names["priors"])


def rate(work: Callable[[], xr.DataTree]) -> tuple[float, str]:
    """Effective draws a second for the worst parameter, and a line that explains it."""
    start = time.perf_counter()
    fit = work()
    seconds = time.perf_counter() - start
    worst = az.summary(fit, kind="diagnostics", round_to="none")["ess_bulk"].min()
    divergences = int(fit["sample_stats"]["diverging"].sum())
    details = f"{seconds:.1f} s, worst ESS {worst:.0f}, {divergences} divergences"
    return worst / seconds, details


def race(chapter: str, result: str, peer: Callable[[Names], bmb.Model]) -> str:
    names, refit = taught(chapter, result)
    options = {"chains": 4, "cores": 1, "random_seed": names["SEED"]}
    # Ten draws compile the model, and rightly make the sampler complain.
    with warnings.catch_warnings(action="ignore"):
        peer(names).fit(draws=10, tune=10, **options)
    ours, our_details = rate(refit)
    theirs, their_details = rate(lambda: peer(names).fit(**options))
    return (
        f"  as taught  {our_details}\n  defaults   {their_details}\n"
        f"  ratio      {ours / theirs:.1f}"
    )


RACES = {
    "Retail (target: 20)": ("02-retail-sales.md", "retail_fit", retail_peer),
    "Schools, zero-centred model (target: 4)": (
        "04-schools-hierarchy.md",
        "zero_centred_fit",
        schools_peer("Y ~ 0 + (1 + LRT|school)"),
    ),
    "Schools, corrected model (target: 4)": (
        "04-schools-hierarchy.md",
        "corrected_fit",
        schools_peer("Y ~ LRT + (LRT|school)"),
    ),
}

if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.chdir(ROOT / "chapters")
    for title, entry in RACES.items():
        with contextlib.redirect_stdout(io.StringIO()):  # the progress bars
            outcome = race(*entry)
        print(title, outcome, sep="\n", flush=True)
