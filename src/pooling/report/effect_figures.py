"""A predictor's effect, or an interaction, over the data."""

import numpy as np

from pooling.analysis.effects import Effect, Series
from pooling.analysis.effects.comparing import MOST_CURVES
from pooling.analysis.words import counted, joined
from pooling.report.chart import Axis, Figure, Panel
from pooling.report.raw_data import RawData
from pooling.report.statements import setting
from pooling.report.units import Units

_MOST_DOTS = 600
_MOST_STRIPS = 40


def effect_figure(effect: Effect, raw: RawData, units: Units) -> Figure:
    levels = effect.variable.has_levels
    most = (
        max(1, _MOST_STRIPS // len(effect.variable.points)) if levels else MOST_CURVES
    )
    shown = effect.series[:most]
    panels = (_strips if levels else _curves)(effect, shown, raw, units.scale)

    whose = f" for {units.typical}" * bool(units.ratio)
    kind = "mean" if levels else "line"
    legend = [(f"{kind} series-0", f"the model{whose}")]
    caption = [
        f"The model's {kind}s{whose}, with 95% intervals."
        if levels or effect.by
        else f"The model's line{whose}, with its 95% band.",
        "Raw means ignore the groups and any other predictors.",
    ]
    if effect.by and not levels:
        legend = [(f"line series-{k}", setting(s)) for k, s in enumerate(shown)]
    if units.ratio and not levels and not effect.by:
        legend.append(("reference", "for the population"))
    legend += [("raw-mean", "raw means"), *[("rows", "rows")] * raw.shows_rows]
    if raw.shows_rows and len(raw.y) > _MOST_DOTS:
        caption.append("Only a sample of the rows is drawn.")
    axis = panels[0].x if levels else panels[0].y
    if beyond := ((raw.y < axis.low) | (raw.y > axis.high)).sum() * raw.shows_rows:
        caption.append(f"The axis leaves out {counted(int(beyond), 'row')}.")
    if not all(each.has_levels for each in effect.by):
        caption.append(f"Each row is drawn with the nearest {kind}.")
    if len(shown) < len(effect.series):
        caption.append(f"The tables have all {len(effect.series)} combinations.")
    names = joined(each.name for each in (effect.variable, *effect.by))
    return Figure(
        "rows" if levels else "plot",
        panels,
        f"A chart of {units.quantity} by {names}, from the model and the raw data",
        " ".join(caption),
        legend,
        ": ".join(each.name for each in (*effect.by, effect.variable)),
    )


def _rows_of(series: Series, count: int) -> np.ndarray:
    """The rows whose values lie nearest to those of the series."""
    chosen = np.ones(count, bool)
    for variable, value in series.where.items():
        between = (variable.points[1:] + variable.points[:-1]) / 2
        chosen &= variable.points[between.searchsorted(variable.values)] == value
    return np.flatnonzero(chosen)


def _curves(
    effect: Effect, shown: list[Series], raw: RawData, scale: float
) -> list[Panel]:
    variable, everyone = effect.variable, np.arange(len(raw.y))
    members = [_rows_of(series, len(raw.y)) for series in shown]
    means = [raw.means(variable, rows) for rows in members]
    curves = [series.curve for series in shown if series.curve]
    heights = [curve.value * scale for curve in curves] + [y for _, y in means]
    # A band that flares where there are no data should not flatten all the rest.
    heights += [
        np.quantile([curve.lower * scale, curve.upper * scale], [0.05, 0.95])
        for curve in curves
    ]
    wide = shown[0].population_curve
    panel = Panel(
        Axis.covering(variable.name, variable.grid), raw.axis(everyone, *heights)
    )
    for k, rows in enumerate(members):
        some = raw.some(rows, _MOST_DOTS // len(shown))
        tint = f"series-{k}" * bool(effect.by)
        panel.dots(f"rows {tint}", variable.values[some], raw.y[some])
    for k, curve in enumerate(curves):
        panel.band(
            f"band series-{k}", curve.x, curve.lower * scale, curve.upper * scale
        )
        panel.line(f"line series-{k}", curve.x, curve.value * scale)
    if wide:
        panel.line("reference", wide.x, wide.value * scale)
    for k, mean in enumerate(means):
        panel.dots("raw-mean " + f"series-{k}" * bool(effect.by), *mean)
    return [panel]


def _strips(
    effect: Effect, shown: list[Series], raw: RawData, scale: float
) -> list[Panel]:
    variable, strips = effect.variable, []
    for k, series in enumerate(shown):
        members = _rows_of(series, len(raw.y))
        where = "".join(f"{v.label(x)}: " for v, x in series.where.items())
        for value, name, mean in zip(
            variable.points, variable.point_labels, series.means, strict=True
        ):
            rows = members[variable.values[members] == value]
            found = np.array([mean.lower, mean.value, mean.upper]) * scale
            strips.append((where + name, k, rows, found, raw.means(variable, rows)[1]))
    axis = raw.axis(np.arange(len(raw.y)), *(v for s in strips for v in s[3:]))
    panels, rng = [], np.random.default_rng(0)
    for name, k, rows, (lower, value, upper), raw_mean in strips:
        panel, tint = Panel(axis, title=name), f"series-{k % MOST_CURVES}"
        some = raw.some(rows, _MOST_DOTS // len(strips))
        panel.dots("rows", raw.y[some], rng.uniform(0.15, 0.4, len(some)))
        panel.dots("raw-mean", raw_mean, 0.28)
        panel.line(f"interval {tint}", [lower, upper], 0.65)
        panel.dots(f"mean {tint}", value, 0.65)
        panels.append(panel)
    return panels
