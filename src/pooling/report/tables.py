"""The page's tables, as rows of text. The first cell of a row names it."""

from dataclasses import dataclass, field
from itertools import batched

import numpy as np
import pandas as pd

from pooling.analysis import Analysis
from pooling.analysis.effects import Effect, Variation, whole_slopes
from pooling.analysis.fitted import summarise
from pooling.analysis.groups import line_labels
from pooling.analysis.roles import times
from pooling.analysis.words import counted, number
from pooling.design import Grouping
from pooling.report.statements import one_step, setting
from pooling.report.units import Units, percentage

_MOST_LINES_LISTED = 10
_RATINGS_A_TABLE = 5


@dataclass(frozen=True)
class Table:
    """`notes` go above it. A number's cell may have a mark, on a second line."""

    caption: str
    head: list[str]
    rows: list[list[str]]
    is_prose: bool = False
    notes: list[str] = field(default_factory=list)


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
            cells += [units.link(found.chances)] if found.chances else []
            cells += [units.link(found.link)] * bool(
                units.ratio or effect.variable.has_slope
            )
            if effect.by:
                cells.append(units.link(found.gap) if found.gap else "")
            changes.append([name + where, *cells])

    whose = ["Typical group", "Population"] if units.ratio else []
    link = (units.ratio or "slope").capitalize()
    link += f" {one_step(variable)}" * effect.variable.has_slope
    points = " (percentage points)" * units.is_share
    head = [variable.name, *(name + points for name in whose or ["Difference"])]
    head += ["Ratio of chances"] * bool(effect.series[0].comparisons[0].chances)
    head += [link] * bool(units.ratio or effect.variable.has_slope)
    if effect.by:
        gap = f"{units.ratio.capitalize()} over that" if units.ratio else "Gap from"
        head.append(f"{gap} where {setting(effect.series[0])}")
    ratios = " and ratios" * bool(units.ratio)
    return [
        Table(f"Means: {units.axis}", [variable.name, *(whose or ["Mean"])], means),
        Table(f"Differences{ratios} by {variable.name}", head, changes),
    ]


def of_ratings(effect: Effect, levels: tuple[str, ...], units: Units) -> list[Table]:
    """The chance of each rating at the variable's points, a few ratings a table."""
    variable, chances = effect.variable, effect.series[0].ratings
    if not chances:
        return []
    return [
        Table(
            f"Chance of each rating, for {units.typical}",
            [variable.name, *(levels[k] for k in some)],
            [
                [name, *(percentage(found[k]) for k in some)]
                for name, found in zip(variable.point_labels, chances, strict=True)
            ],
        )
        for some in batched(range(len(levels)), _RATINGS_A_TABLE)
    ]


def of_variation(found: Variation, units: Units) -> Table:
    rows = [
        [
            f"Between groups (by {s.grouping})",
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
    above, below = groups["departure_lower"] > 0, groups["departure_upper"] < 0
    marks = np.select([above, below], ["\nclearly above", "\nclearly below"], "")
    departures = zip(column("departure", on_link=True)[0], marks.tolist(), strict=True)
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
        (f"Expected, with its own effect{sign}", expected),
        (f"Departure{as_ratio}", [cell + mark for cell, mark in departures]),
        ("Rank", ["{:,.0f} ({:,.0f} to {:,.0f})".format(*rank) for rank in ranks]),
    ]
    columns += [(text, column(key, on_link=True)[0]) for key, text in headings.items()]
    head, cells = zip(*columns, strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    notes = [
        _standing_out(len(groups), int(above.sum()), int(below.sum())),
        *_cautions(analysis, grouping),
    ]
    return Table(f"Every {grouping.name}: {units.axis}", list(head), rows, notes=notes)


def _standing_out(count: int, above: int, below: int) -> str:
    start = f"Of the {counted(count, 'group')},"
    if not above + below:
        return (
            f"{start} none is clearly above or below what its predictors foretell. "
            "That does not show that they are all alike."
        )
    high, low = (f"{n:,} are" if n > 1 else f"{n or 'none'} is" for n in (above, below))
    return (
        f"{start} {high} clearly above what the predictors foretell, and {low} clearly "
        "below. The table marks them. There is no allowance for many comparisons."
    )


def _cautions(analysis: Analysis, grouping: Grouping) -> list[str]:
    """The misfits that bear on single groups' intervals."""
    columns = {*grouping.by, *times(analysis.study)}
    return [
        f"Read this table with care. {each.summary}"
        for each in analysis.findings
        if each.kind == "check" and columns.intersection(each.columns)
    ]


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
