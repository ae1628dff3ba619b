"""The page's tables, as rows of text. The first cell of a row names it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pooling.analysis import Analysis
from pooling.analysis.effects import Effect, Variation, whole_slopes
from pooling.analysis.fitted import summarise
from pooling.analysis.groups import line_labels
from pooling.analysis.words import number
from pooling.design import Grouping
from pooling.report.statements import one_step, setting
from pooling.report.units import Units, percentage

_MOST_LINES_LISTED = 10


@dataclass(frozen=True)
class Table:
    caption: str
    head: list[str]
    rows: list[list[str]]
    is_prose: bool = False


def of_effect(effect: Effect, units: Units) -> list[Table]:
    """The means at the variable's points, and the comparisons between them."""
    variable, names = effect.variable, effect.variable.point_labels
    means, changes = [], []
    for series in effect.series:
        where = f", where {setting(series)}" if effect.by else ""
        for k, name in enumerate(names):
            wide = [series.population[k]] if series.population else []
            means.append([name + where, *map(units.mean, [series.means[k], *wide])])
        for found in series.comparisons:
            first, last = names[found.start], names[found.end]
            name = (
                f"{last} against {first}"
                if variable.has_levels
                else f"{first} to {last}"
            )
            cells = [
                units.change(e, named=False)
                for e in (found.difference, found.population)
                if e
            ]
            cells += [units.link(found.link)] * bool(
                units.ratio or effect.variable.has_slope
            )
            if effect.by:
                cells.append(units.link(found.gap) if found.gap else "")
            changes.append([name + where, *cells])

    whose = ["Typical group", "Population"] if units.ratio else []
    link = (units.ratio or "slope").capitalize()
    link += f" {one_step(variable)}" * effect.variable.has_slope
    head = [variable.name, *(whose or ["Difference"])]
    head += [link] * bool(units.ratio or effect.variable.has_slope)
    if effect.by:
        gap = "Ratio to" if units.ratio else "Gap from"
        head.append(f"{gap} where {setting(effect.series[0])}")
    points = ", in percentage points" * units.is_share
    return [
        Table(f"Means: {units.axis}", [variable.name, *(whose or ["Mean"])], means),
        Table(f"Differences by {variable.name}{points}", head, changes),
    ]


def of_variation(found: Variation, units: Units) -> Table:
    rows = [
        [
            f"Between groups of {s.grouping}",
            percentage(s.share),
            units.range(s.new_group),
        ]
        for s in found.groupings
    ]
    rows.append(["Between rows", percentage(found.rows_share), ""])
    head = ["Level", "Share of variance", "Mean of a new group (95% range)"]
    return Table("Where the variation lies", head, rows)


def of_groups(groups: pd.DataFrame, analysis: Analysis, k: int, units: Units) -> Table:
    """One grouping's rows of `analysis.groups`, highest first."""
    design = analysis.study.design
    grouping, slope = design.groupings[k], (units.ratio or "slope").capitalize()
    slopes = [
        p for p in coefficients(analysis, grouping).items() if p[0] != "Intercept"
    ]
    headings = {}
    for name, prefix in slopes[:1]:
        if name in whole_slopes(design):
            headings[prefix] = f"{slope} for {name}"
        else:
            added = analysis.fitted.draws.groupings[k].effects[
                grouping.names.index(name)
            ]
            groups = groups.assign(
                **{f"added_{k}": v for k, v in summarise(added).items()}
            )
            headings["added"] = f"Departure in {slope.lower()} for {name}"
    groups = groups.sort_values("rank_mean", kind="stable")

    def column(prefix: str, *, on_link: bool) -> tuple[list[str], float]:
        found = groups[[f"{prefix}_{end}" for end in ("mean", "lower", "upper")]]
        values = found.to_numpy() * (1 if on_link else units.scale)
        if on_link and units.ratio:
            values = np.exp(values.clip(max=700))
        # One precision for a column, so that its digits line up.
        doubt = float(np.quantile(values[:, 0] - values[:, 1], 0.25))
        rounded = ([number(v, doubt) for v in row] for row in values.tolist())
        return [f"{value} ({low} to {high})" for value, low, high in rounded], doubt

    expected, doubt = column("expected", on_link=False)
    ranks = groups[["rank_mean", "rank_lower", "rank_upper"]].to_numpy().tolist()
    sign = " (%)" * units.is_share
    as_ratio = f" ({units.ratio})" if units.ratio else ""
    columns = [
        (grouping.name, list(groups.index)),
        ("Rows", [f"{count:,}" for count in groups["rows"]]),
        (
            f"Raw mean{sign}",
            [number(v * units.scale, doubt) for v in groups["outcome_mean"]],
        ),
        (f"Expected{sign}", expected),
        (f"Departure{as_ratio}", column("departure", on_link=True)[0]),
        ("Rank", ["{:,.0f} ({:,.0f} to {:,.0f})".format(*rank) for rank in ranks]),
    ]
    columns += [(text, column(key, on_link=True)[0]) for key, text in headings.items()]
    head, cells = zip(*columns, strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    return Table(f"Every {grouping.name}: {units.axis}", list(head), rows)


def coefficients(analysis: Analysis, grouping: Grouping) -> dict[str, str]:
    """Each varying column's name and its prefix in `groups`, the first named first."""
    prefixes = zip(grouping.names, line_labels(analysis.study, grouping), strict=True)
    ordered = sorted(prefixes, key=lambda p: p[0] != "Intercept" and len(p[1]) == 1)
    return {name: prefix[0] for name, prefix in ordered}


def of_checks(analysis: Analysis) -> Table:
    rows = []
    least = 2 / analysis.checks.replicates
    for name, row in analysis.checks.table.iterrows():
        low, high, tail = row[
            ["simulated_lower", "simulated_upper", "tail_probability"]
        ]
        data, low, high = (number(v, high - low) for v in (row["data"], low, high))
        chance = f"under {least:.2g}" if tail < least else f"{tail:.2g}"
        outcome = "detected" if row["detected"] else "did not detect"
        rows.append([str(name), data, f"{low} to {high}", chance, outcome])
    head = ["Feature", "In the data", "Simulated (95%)", "Tail probability", "Misfit"]
    return Table("Predictive checks", head, rows)


def of_rivals(analysis: Analysis) -> Table:
    rows = [
        [str(name), outcome] for name, outcome in analysis.rivals["outcome"].items()
    ]
    return Table("Rival models", ["Rival", "What came of it"], rows, is_prose=True)


def of_priors(analysis: Analysis) -> Table:
    priors = analysis.model.prior_table()["prior"]
    rows = [[str(name), prior] for name, prior in priors.items()]
    return Table("Priors", ["Parameter", "Prior"], rows, is_prose=True)


def of_attempts(analysis: Analysis) -> Table:
    rows = [
        [
            f"{k}{' (shown)' * (attempt is analysis.sampling.shown)}",
            f"{attempt.draws:,}",
            f"{attempt.diagnostics.r_hat.value:.3f}",
            f"{attempt.diagnostics.effective_size:,.0f}",
            f"{attempt.diagnostics.divergences:,}",
            "failed" if attempt.diagnostics.problems else "passed",
        ]
        for k, attempt in enumerate(analysis.sampling.attempts, start=1)
    ]
    head = [
        "Attempt",
        "Draws a chain",
        "R-hat",
        "Effective size",
        "Diverged",
        "Result",
    ]
    return Table("The sampler's attempts", head, rows)


def of_dropped(analysis: Analysis) -> Table:
    records = analysis.study.records
    lines: dict[str, list[int]] = {}
    for row in records.dropped:
        lines.setdefault(row.reason, []).append(row.line)
    rows = []
    for reason, found in lines.items():
        more = ", ..." * (len(found) > _MOST_LINES_LISTED)
        listed = ", ".join(map(str, found[:_MOST_LINES_LISTED]))
        rows.append([reason, f"{len(found):,}", listed + more])
    head = ["Reason", "Rows", f"At {records.line_word}"]
    return Table("Rows dropped", head, rows, is_prose=True)
