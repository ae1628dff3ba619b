"""Time the exact solver beside Bambi with nutpie, on one core (Linux).

    python benchmarks/exact.py

Every time is CPU time, from the data frame to 2,000 draws of every parameter. Bambi
gets a short untimed fit first, so that it compiles from a warm cache. A first fit, and
the largest, each get a fresh process.
"""

import os

# Thread pools read these when they are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")

import gc
import multiprocessing
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from pooling import exact

DATA = Path(__file__).parents[1] / "data"
SIMULATED = "y ~ x + (x|g)"
CHEMISTRY = "score ~ gcse + (gcse|school)"


@dataclass(frozen=True)
class Run:
    """A fit's seconds, the worst effective size of any parameter, and peak memory."""

    seconds: float
    effective: float
    megabytes: float

    @property
    def rate(self) -> float:
        return self.effective / self.seconds

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, worst ESS {self.effective:,.0f}"


def read(name: str) -> pd.DataFrame:
    data = pd.read_csv(DATA / f"{name}.csv")
    if name == "chemistry":
        data["gcse"] -= data["gcse"].mean()
    return data


def simulate(rows: int, groups: int, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    g, x = rng.permutation(np.arange(rows) % groups), rng.normal(size=rows)
    covariance = [[0.25, 0.05], [0.05, 0.04]]
    intercept, slope = rng.multivariate_normal([1, 0.5], covariance, groups).T
    return pd.DataFrame({"g": g, "x": x, "y": rng.normal(intercept[g] + slope[g] * x)})


def measure(work: Callable[[], xr.DataTree], with_ess: bool = True) -> Run:
    gc.collect()  # A DataTree has cycles, so an earlier fit may still hold memory.
    start = time.process_time()
    fit = work()
    seconds = time.process_time() - start
    # Unlike `getrusage`, this does not inherit a parent's peak.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Run(seconds, worst_ess(fit) if with_ess else np.nan, int(peak[0]) * 1024e-6)


def worst_ess(fit: xr.DataTree) -> float:
    import arviz as az

    ess = az.ess(fit["posterior"].to_dataset())
    return min(float(values.min()) for values in ess.data_vars.values())


def run_exact(
    data: pd.DataFrame, formula: str, correlated: bool, with_ess: bool = False
) -> Run:
    options: dict[str, Any] = {"correlated": correlated, "seed": 0, "progress": False}
    return measure(lambda: exact.fit(data, formula=formula, **options), with_ess)


def run_bambi(data: pd.DataFrame, formula: str, correlated: bool) -> Run:
    import bambi as bmb

    from pooling import correlate

    def sample(draws: int) -> xr.DataTree:
        model = bmb.Model(formula, data)
        return (correlate(model) if correlated else model).fit(
            draws=draws,
            tune=draws,
            chains=2,
            cores=1,
            inference_method="nutpie",
            random_seed=0,
            progressbar=False,
        )

    sample(10)
    return measure(lambda: sample(1000))


def run_first(*arguments: Any) -> Run:
    """`run_exact`, as the first fit in a new process."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(run_exact, arguments)


def median_seconds(*arguments: Any) -> float:
    return float(np.median([run_exact(*arguments).seconds for _ in range(5)]))


def report_chemistry(correlated: bool) -> None:
    model = read("chemistry"), CHEMISTRY, correlated
    # The seed is fixed, so one fit's effective size is that of all.
    firsts = [run_first(*model, k == 0) for k in range(3)]
    seconds = sorted(run.seconds for run in firsts)
    ours, theirs = Run(seconds[1], firsts[0].effective, np.nan), run_bambi(*model)
    ratio, later = ours.rate / theirs.rate, median_seconds(*model)
    print(
        f"Chemistry, {'' if correlated else 'un'}correlated (target: 200 times Bambi)"
    )
    print(f"  exact  {ours}; three first fits took {np.round(seconds, 3)} s")
    print(f"  Bambi  {theirs}")
    print(f"  ratio  {ratio:.0f} on the median first fit, ", end="")
    print(f"{ratio * ours.seconds / later:.0f} on later fits ({later:.3f} s)")


def report_time(title: str, target: float, *model: Any) -> None:
    effective = run_exact(*model, with_ess=True).effective
    print(f"{title} (target: {target} s)\n  {model[1]}")
    print(f"  exact  {Run(median_seconds(*model), effective, np.nan)}")
    print(f"  Bambi  {run_bambi(*model)}")


def report_small_study() -> None:
    studies = [simulate(200, 20, seed) for seed in range(50)]
    seconds = [run_exact(study, SIMULATED, True).seconds for study in studies]
    print("200 rows in 20 groups, with a correlated slope (target: 50 ms)")
    print(f"  exact  {1000 * np.median(seconds):.0f} ms, the median of 50 studies")
    print(f"  Bambi  {run_bambi(studies[0], SIMULATED, True)}")


def report_large_data() -> None:
    run = run_first(simulate(1_000_000, 10_000), SIMULATED, True)
    print("1,000,000 rows in 10,000 groups, correlated (target: 3 s, under 1 GB)")
    print(f"  {run.seconds:.2f} s, {run.megabytes:.0f} MB for the whole process")
    print("Growth (target: linear in rows and in groups)")
    sizes = [(rows, 100) for rows in (1_000_000, 2_000_000, 4_000_000)]
    sizes += [(100_000, groups) for groups in (2_500, 5_000, 10_000)]
    for rows, groups in sizes:
        seconds = run_exact(simulate(rows, groups), SIMULATED, True).seconds
        print(f"  {rows:>9,} rows, {groups:>6,} groups: {seconds:.2f} s")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    report_large_data()
    report_small_study()
    formula = "Y ~ LRT + gender + VR + (LRT + VR|school)"
    title = "Schools, three correlated slopes"
    report_time(title, 0.3, read("london_schools"), formula, True)
    formula = "attain ~ verbal + sex + (1|primary) + (1|secondary)"
    report_time(
        "Scottish schools, crossed", 0.3, read("scottish_schools"), formula, False
    )
    formula = "score ~ gcse + (1|lea) + (1|school)"
    report_time("Chemistry, nested", 2, read("chemistry"), formula, False)
    report_chemistry(correlated=False)
    report_chemistry(correlated=True)
