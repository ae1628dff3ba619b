"""Findings that need no rival: the sampler, the reader, the checks and thin data."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pooling.analysis.checks import Checks
from pooling.analysis.engines.sampling import Sampling
from pooling.analysis.families import GAUSSIAN
from pooling.analysis.findings import Choice, Finding, Level
from pooling.analysis.outcome import is_count
from pooling.analysis.study import Study

FEW_GROUPS = 8
FEW_VALUES = 10
HEAVY_LOSS = 0.1
EVENTS_A_COEFFICIENT = 10
# Counts reach down to about zero, trail off upwards, and get negative predictions.
COUNTS_START_BY = 2
COUNT_SKEW = 0.3
SHARE_BELOW_ZERO = 0.01
STRONG_SKEW = 1.0
HEAVY_TAILS = 5.0  # A normal distribution's kurtosis is 3.


def judge(study: Study, sampling: Sampling, checks: Checks) -> Iterator[Finding]:
    if sampling.problems:
        yield Finding(
            "stop",
            "sampler",
            (),
            f"The draws failed their diagnostics: {'; '.join(sampling.problems)}. This "
            "is the best of the attempts. Simplify the model with a formula that has "
            "fewer varying terms, or tighten the priors on the SDs (chapters 5 and 6).",
        )
    for doubt in study.records.doubts:
        yield Finding("caution", "reading", doubt.columns, doubt.text)
    if study.model.family is GAUSSIAN and not study.model.formula.outcome.function:
        yield from _other_family(study, checks)
    yield from _misfits(study, checks)
    yield from _thin_evidence(study)


def _misfits(study: Study, checks: Checks) -> Iterator[Finding]:
    """One finding for the features that call for the same advice."""
    table, detected = checks.table, defaultdict(list)
    higher = table["data"] > (table["simulated_lower"] + table["simulated_upper"]) / 2
    for feature, found, above in zip(
        checks.features, table["detected"], higher, strict=True
    ):
        if found:
            what = feature.higher if above else feature.lower
            detected[feature.advice].append((what, feature.columns))
    for advice, features in detected.items():
        columns = [c for _, each in features for c in each]
        named = dict.fromkeys([*study.model.formula.outcome.columns, *columns])
        summary = " ".join([*(what for what, _ in features), advice])
        yield Finding("caution", "check", tuple(named), summary)


def _other_family(study: Study, checks: Checks) -> Iterator[Finding]:
    y, name, request = study.y, study.model.outcome, study.request
    below_zero = np.mean(checks.simulated < 0)
    skew, tails = (checks.table.loc[k] for k in ("skewness", "weight of the tails"))
    values = len(np.unique(y))

    def suggest(level: Level, summary: str, family: str, label: str) -> Finding:
        found = Finding(level, "family", (name,), summary)
        other = replace(request, family=family, priors={})
        return found.offering(request, Choice(label, other))

    if (
        is_count(y).all()
        and y.min() <= COUNTS_START_BY
        and np.mean((y - y.mean()) ** 3) > COUNT_SKEW * y.std() ** 3
        and below_zero > SHARE_BELOW_ZERO
    ):
        yield suggest(
            "stop",
            f"A normal model does not suit {name}, which looks like counts: whole "
            f"numbers piled up near zero. Of the values that it simulates, "
            f"{below_zero:.0%} are negative. If the rows differ in size or in time at "
            "risk, add --exposure COLUMN; if the counts are out of a known number, use "
            "--trials COLUMN in place of the family.",
            "negativebinomial",
            "As counts",
        )
    elif skew["detected"] and skew["data"] > STRONG_SKEW and 0 < y.min() < y.max() / 5:
        yield suggest(
            "caution",
            f"{name} is positive and strongly skewed, so effects may be better told as "
            "ratios than as differences.",
            "lognormal",
            "As ratios",
        )
    elif tails["detected"] and tails["data"] > HEAVY_TAILS:
        yield suggest(
            "caution",
            f"{name} has heavy tails, so a few rows weigh much in a normal model.",
            "t",
            "With heavy tails",
        )
    elif 2 < values <= FEW_VALUES:
        yield suggest(
            "caution",
            f"There are only {values} different values of {name}, so a normal model "
            "can describe its averages but not single rows.",
            "cumulative",
            "As ordered ratings",
        )


def _thin_evidence(study: Study) -> Iterator[Finding]:
    for grouping in study.design.groupings:
        if (groups := len(grouping.labels)) < FEW_GROUPS:
            yield Finding(
                "caution",
                "groups",
                grouping.by,
                f"With only {groups} groups (by {grouping.name}), the SDs between "
                "them, and the common terms' intervals, owe much to the priors.",
            )
    dropped = len(study.records.dropped)
    if (lost := dropped / (dropped + len(study.y))) > HEAVY_LOSS:
        yield Finding(
            "caution",
            "dropped",
            (),
            f"Of the file's rows, {lost:.0%} were dropped. If they differ from the "
            "rest, the estimates are biased.",
        )
    if study.model.family.kind == "two values":
        rarer = int(min(study.y.sum(), (1 - study.y).sum()))
        if rarer < EVENTS_A_COEFFICIENT * len(study.design.names):
            yield Finding(
                "caution",
                "rare",
                study.model.formula.outcome.columns,
                f"The rarer outcome occurs in only {rarer} of the rows, so the priors "
                "matter.",
            )
