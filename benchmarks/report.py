"""Time `pooling report` as a whole process, beside a script that only fits (Linux).

    python benchmarks/report.py [normal] [large] [sampled] [more_sampled]

The last table is left out unless it is named, to keep the run short.

The script fits the same terms in Bambi with nutpie, in four chains, with Bambi's own
priors and 1,000 draws a chain, and does nothing else. Whatever must compile a model
is run twice and timed the second time, except that the chemistry script finds its model
compiled by the schools'. Times are CPU seconds, with one thread for linear algebra.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

DATA = Path(__file__).parents[1] / "data"
BARE_FIT = """
import sys
import bambi as bmb
import pandas as pd

file, formula, family = sys.argv[1:]
data = pd.read_csv(file)
if family == "cumulative":
    data["rating"] = pd.Categorical(data["rating"], ordered=True)
model = bmb.Model(formula, data, family=family)
model.fit(inference_method="nutpie", chains=4, random_seed=1, progressbar=False)
"""
SMALL_STUDY = """
import time
import pandas as pd
from pooling import analyse

data = pd.read_csv({file!r})
start = time.process_time()
analyse(data, outcome="y", predictors="x", groups="group")
print(time.process_time() - start)
"""
# The command's outcome and options, and the script's outcome and family.
SAMPLED = {
    "Yes or no": ("event", [], "event", "bernoulli"),
    "Counts": ("count", ["--family", "negativebinomial"], "count", "negativebinomial"),
    "Ratings": ("rating", ["--family", "cumulative"], "rating", "cumulative"),
}
MORE_SAMPLED = {
    "Trials": ("wins", ["--trials", "tries"], "p(wins, tries)", "binomial"),
    "Heavy tails": ("y", ["--family", "t"], "y", "t"),
}


def simulate(rows: int, groups: int, folder: Path, *, slope_sd: float = 0.15) -> Path:
    rng = np.random.default_rng(0)
    group, x = np.arange(rows) % groups, rng.normal(size=rows)
    intercept, slope = rng.normal([0, 0.5], [0.5, slope_sd], (groups, 2))[group].T
    line = intercept + slope * x
    data = pd.DataFrame({"y": rng.normal(line), "x": x, "group": group})
    if not slope_sd:
        data = data.assign(
            event=rng.binomial(1, expit(line)),
            tries=10,
            wins=rng.binomial(10, expit(line)),
            count=rng.poisson(rng.gamma(3, np.exp(line + 1) / 3)),
            rating=np.digitize(rng.logistic(line), [-1, 0, 1]),
        )
    path = folder / f"simulated_{rows}_{groups}.csv"
    data.to_csv(path, index=False)
    return path


def timed(*command: str | Path) -> tuple[float, float]:
    """CPU seconds and peak memory in MB."""
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen(command, stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            said.seek(0)
            raise SystemExit(said.read().decode())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def report(file: Path, folder: Path, *options: str) -> tuple[float, float, str]:
    """With the verdict."""
    program, out = Path(sys.executable).with_name("pooling"), folder / "report"
    cost = timed(program, "report", file, *options, "--out", out, "--overwrite")
    return *cost, json.loads((out / "verdict.json").read_text())["verdict"]


def bare_fit(file: Path, formula: str, family: str = "gaussian") -> float:
    return timed(sys.executable, "-c", BARE_FIT, file, formula, family)[0]


def columns(outcome: str, predictor: str, group: str) -> list[str]:
    return ["--outcome", outcome, "--predictor", predictor, "--group", group]


def normal(folder: Path) -> Iterator[str]:
    yield "| File | Command (s) | Memory (MB) | Bare fit (s) | Times as fast | Target |"
    yield "|---|--:|--:|--:|--:|---|"
    bare_fit(DATA / "london_schools.csv", "Y ~ LRT + (LRT|school)")
    for name, y, x, target in (
        ("london_schools", "Y", "LRT", "2 times"),
        ("chemistry", "score", "gcse", "5 times, 700 MB"),
    ):
        file = DATA / f"{name}.csv"
        ours, memory, _ = report(file, folder, *columns(y, x, "school"))
        bare = bare_fit(file, f"{y} ~ {x} + ({x}|school)")
        yield (
            f"| {name} | {ours:.1f} | {memory:,.0f} | {bare:.1f} | {bare / ours:.1f} "
            f"| {target} |"
        )
    code = SMALL_STUDY.format(file=str(simulate(400, 20, folder)))
    seconds = float(subprocess.check_output([sys.executable, "-c", code]))
    yield f"| `analyse` on 400 rows, once imported | {seconds:.2f} | | | | 0.5 s |"


def large(folder: Path) -> Iterator[str]:
    yield "| Rows | Groups | Command (s) | Memory (MB) | Target |"
    yield "|--:|--:|--:|--:|---|"
    for rows, groups in ((250_000, 5_000), (100_000, 25_000)):
        file = simulate(rows, groups, folder)
        ours, memory, _ = report(file, folder, *columns("y", "x", "group"))
        yield f"| {rows:,} | {groups:,} | {ours:.1f} | {memory:,.0f} | 30 s, 1,500 MB |"


def sampled(folder: Path, cases: dict = SAMPLED) -> Iterator[str]:
    yield "| Outcome | Verdict | Command (s) | Bare fit (s) | Times as long | Target |"
    yield "|---|---|--:|--:|--:|---|"
    file = simulate(400, 20, folder, slope_sd=0)
    for name, (ours_y, options, bare_y, family) in cases.items():
        for _ in range(2):
            formula = f"{ours_y} ~ x + (1|group)"
            ours, _, verdict = report(file, folder, "--formula", formula, *options)
            bare = bare_fit(file, f"{bare_y} ~ x + (1|group)", family)
        yield (
            f"| {name} | {verdict} | {ours:.1f} | {bare:.1f} | {ours / bare:.2f} "
            "| 1.5 at most |"
        )


def main(chosen: list[str]) -> None:
    tables = {"normal": normal, "large": large, "sampled": sampled}
    chosen = chosen or list(tables)
    tables["more_sampled"] = lambda folder: sampled(folder, MORE_SAMPLED)
    if not set(chosen) <= set(tables):
        raise SystemExit(__doc__)
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name in chosen:
            for line in tables[name](Path(scratch)):
                print(line, flush=True)
            print()
    print(f"{time.perf_counter() - start:.0f} s on the clock in all.")


if __name__ == "__main__":
    main(sys.argv[1:])
