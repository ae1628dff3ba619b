"""One grouping's figures: its departures, its own lines, and the shrinkage."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pooling.analysis import Analysis
from pooling.analysis.effects import GroupLine, group_lines
from pooling.analysis.words import counted
from pooling.report.chart import Axis, Figure, Panel, evenly
from pooling.report.raw_data import RawData
from pooling.report.tables import coefficients
from pooling.report.units import Units

_MOST_NAMED = 25
_MOST_DRAWN = 120
_MOST_PANELS = 12
_DOTS_A_PANEL = 80


def departures(groups: pd.DataFrame, name: str, units: Units) -> Figure:
    ordered = groups.sort_values("departure_mean", ascending=False)
    shown = ordered.iloc[evenly(len(groups), _MOST_DRAWN)]
    mean, lower, upper = (shown[f"departure_{k}"] for k in ("mean", "lower", "upper"))
    axis = Axis.covering(f"departure ({units.ratio or units.axis})", lower, upper, 0)
    axis = axis.as_ratios() if units.ratio else axis
    named = len(shown) <= _MOST_NAMED
    if named:
        panels = [Panel(axis, title=label) for label in shown.index]
        for k, panel in enumerate(panels):
            panel.line("reference", 0, [0, 1])
            panel.line("interval series-0", [lower.iloc[k], upper.iloc[k]], 0.5)
            panel.dots("mean series-0", mean.iloc[k], 0.5)
    else:
        places = evenly(len(groups), _MOST_DRAWN) + 1
        title = f"rank of each {name}, with 1 the highest"
        panel = Panel(Axis.covering(title, places), axis)
        panel.line("reference", [panel.x.low, panel.x.high], 0)
        panel.segments("thin series-0", (places, lower), (places, upper))
        panel.dots("small series-0", places, mean)
        panels = [panel]
    above, below = (
        (groups["departure_lower"] > 0).sum(),
        (groups["departure_upper"] < 0).sum(),
    )
    return Figure(
        "rows slim" if named else "plot",
        panels,
        f"A chart of the departure of each {name}, in order, with its interval",
        f"How far each {name} lies from what its predictors foretell, with 95% "
        f"intervals. Clearly above: {above:,} of {len(groups):,}. Clearly below: "
        f"{below:,}.{_sampled(len(shown), len(groups))}",
        heading=name * named,
    )


def own_lines(
    groups: pd.DataFrame, analysis: Analysis, k: int, raw: RawData, units: Units
) -> Figure | None:
    order = np.argsort(-groups["departure_mean"].to_numpy())
    lines = group_lines(
        analysis.fitted, k, order[evenly(len(order), _MOST_PANELS)].tolist()
    )
    if not lines:
        return None
    variable, name = lines[0].variable, analysis.study.design.groupings[k].name
    x = Axis.covering(variable.name, variable.grid, most_ticks=4)
    if variable.has_levels:
        x = Axis.of_levels(variable.name, variable.point_labels)
    ends = np.hstack([[e.own.lower, e.own.upper, e.typical.value] for e in lines])
    heights = [np.quantile(ends, [0.01, 0.99]) * units.scale]
    if not raw.shows_rows:
        heights += [raw.means(variable, line.rows)[1] for line in lines]
    rows = np.concatenate([line.rows for line in lines])
    y = raw.axis(rows, *heights, most_ticks=4)
    data = (
        ("rows strong", "its rows") if raw.shows_rows else ("raw-mean", "its raw means")
    )
    return Figure(
        "grid",
        [_own_line(line, Panel(x, y, line.label), raw, units.scale) for line in lines],
        f"Small charts of {units.quantity} by {variable.name}, one for each {name}",
        f"Each {name}'s own line, with its 95% band, as far as its own rows reach. "
        "They run from the highest departure to the "
        f"lowest.{_sampled(len(lines), len(groups))}",
        [("line series-0", "its own line"), ("reference", units.typical), data],
    )


def _own_line(line: GroupLine, panel: Panel, raw: RawData, scale: float) -> Panel:
    def place(x: np.ndarray) -> np.ndarray:
        variable = line.variable
        return variable.points.searchsorted(x) if variable.has_levels else x

    own, x = line.own, place(line.own.x)
    if raw.shows_rows:
        some = raw.some(line.rows, _DOTS_A_PANEL)
        panel.dots("rows strong", place(line.variable.values[some]), raw.y[some])
    else:
        at, means = raw.means(line.variable, line.rows)
        panel.dots("raw-mean", place(at - 1e-9 * abs(at)), means)
    if len(x) == 1:
        ends = np.r_[own.lower, own.upper] * scale
        panel.line("thin series-0", x, ends)
        panel.dots("small series-0", x, own.value * scale)
        panel.line(
            "reference",
            x + np.array([-1, 1]) * (panel.x.high - panel.x.low) / 20,
            line.typical.value * scale,
        )
        return panel
    panel.band("band series-0", x, own.lower * scale, own.upper * scale)
    panel.line("reference", x, line.typical.value * scale)
    panel.line("line series-0", x, own.value * scale)
    return panel


def shrinkage(groups: pd.DataFrame, analysis: Analysis, k: int) -> list[Figure]:
    """For the first two varying columns, where the groups' own rows give estimates."""
    grouping, figures = analysis.study.design.groupings[k], []
    for name, prefix in list(coefficients(analysis, grouping).items())[:2]:
        known = groups.dropna(subset=f"{prefix}_unpooled")
        if len(known) < 2:
            continue
        known = known.sort_values(f"{prefix}_unpooled")
        shown = known.iloc[evenly(len(known), _MOST_DRAWN)]
        alone, pooled = shown[f"{prefix}_unpooled"], shown[f"{prefix}_mean"]
        what = "intercept" if name == "Intercept" else f"coefficient of {name}"
        reach = np.quantile(alone, [0.02, 0.98], method="nearest")
        y = Axis.covering(what, reach, pooled)
        x = Axis.of_levels("", ["own rows alone", "partially pooled"])
        panel = Panel(replace(x, title=f"on the scale of {analysis.model.scale}"), y)
        panel.segments("faint", (0, alone), (1, pooled))
        panel.dots("small series-1", 0, alone)
        panel.dots("small series-0", 1, pooled)
        lacking = len(groups) - len(known)
        beyond = int(((alone < y.low) | (alone > y.high)).sum())
        figures.append(
            Figure(
                "plot",
                [panel],
                f"A chart of each {grouping.name}'s {what}, alone and pooled",
                f"Shrinkage of the {what}. The less a group's own rows say, the more "
                f"it borrows from the others.{_sampled(len(shown), len(known))}"
                + f" Lines run off the plot for {counted(beyond, 'group')} whose own "
                "rows give an extreme estimate."
                * bool(beyond)
                + f" The rows alone give no estimate for {counted(lacking, 'group')}."
                * bool(lacking),
            )
        )
    return figures


def _sampled(shown: int, count: int) -> str:
    return f" An even spread of {shown} of the {count:,} is drawn." * (shown < count)
