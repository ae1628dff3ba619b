"""How often `pooling.analyse` is confidently wrong, on studies with a known answer.

    python benchmarks/audit.py [--binary] [--studies N] [--seed S] [DESIGN ...]

A study is wrong if its 95% interval misses the truth and its verdict is not a stop.
Targets: at most 8% wrong in every design; at most 5% stopped where the data settle the
model; at least 80% ok where nothing is amiss.
"""

import os

# Thread pools read these when they are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import time
from argparse import ArgumentParser
from collections import Counter
from zlib import crc32

import numpy as np
from audit_designs import DESIGNS, simulate

import pooling

MOST_WRONG, MOST_STOPPED, FEWEST_OK = 0.08, 0.05, 0.8


def run(name: str, studies: int, seed: int, binary: bool) -> tuple[str, bool]:
    """A row of the table, and whether the design met its targets."""
    tally: Counter[str] = Counter()
    stops: Counter[str] = Counter()
    seconds = []
    for number in range(studies):
        rng = np.random.default_rng([seed, crc32(name.encode()), number])
        study = simulate(name, rng, binary=binary)
        start = time.process_time()
        result = pooling.analyse(study.data, **study.options, seed=number)
        low, high = result.estimates.loc[study.parameter, ["lower", "upper"]]
        seconds.append(time.process_time() - start)
        missed = not low <= study.truth <= high
        tally.update({result.verdict: 1, "missed": missed})
        tally["wrong"] += missed and result.verdict != "stop"
        stops.update({each.kind for each in result.findings if each.level == "stop"})
    share = {key: tally[key] / studies for key in ("missed", "wrong", "stop", "ok")}
    design = DESIGNS[name]
    met = (
        share["wrong"] <= MOST_WRONG
        and (share["stop"] <= MOST_STOPPED or not design.settled)
        and (share["ok"] >= FEWEST_OK or not design.clean)
    )
    kind = "clean" if design.clean else "settled" if design.settled else "fault"
    cells = [name, kind, *(f"{100 * value:.1f}" for value in share.values())]
    cells += [f"{np.median(seconds):.2f}", "yes" if met else "NO"]
    cells += [", ".join(f"{kind} {count}" for kind, count in stops.most_common())]
    return f"| {' | '.join(cells)} |", met


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", metavar="DESIGN")
    parser.add_argument("--binary", action="store_true", help="a yes-or-no outcome")
    parser.add_argument("--studies", type=int, help="200, or 25 with --binary")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    studies = asked.studies or (25 if asked.binary else 200)
    usual = [name for name, each in DESIGNS.items() if each.binary or not asked.binary]
    print(
        "| Design | Kind | Missed % | Wrong % | Stop % | Ok % | CPU s | Met | Stops |"
    )
    print("|---|---|--:|--:|--:|--:|--:|---|---|")
    failures = 0
    for name in asked.designs or usual:
        row, met = run(name, studies, asked.seed, asked.binary)
        failures += not met
        print(row, flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
