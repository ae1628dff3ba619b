"""The outcome's distribution, beside those that the model simulates."""

import numpy as np

from pooling.analysis import Analysis
from pooling.analysis.outcome import is_count
from pooling.report.chart import Axis, Figure, Panel, evenly

_SIMULATIONS = 20
_MOST_BINS = 24


def check_figure(analysis: Analysis) -> Figure | None:
    """None for two values, whose shares any model matches."""
    model, checks = analysis.model, analysis.checks
    if len(model.levels) == 2:
        return None
    first = bool(model.levels)  # Ratings are fitted from 0, and shown from 1.
    data = model.family.inverse(analysis.study.y[checks.rows]) + first
    simulated = checks.simulated[evenly(len(checks.simulated), _SIMULATIONS)] + first
    ends = np.r_[
        np.quantile(data, [0.002, 0.998]), np.quantile(simulated, [0.005, 0.995])
    ]
    bins = int(np.clip(1.5 * len(data) ** 0.5, 6, _MOST_BINS))
    edges = np.linspace(ends.min(), ends.max(), bins + 1)
    if is_count(simulated).all():
        width = np.ceil((np.ptp(ends) + 1) / _MOST_BINS)
        edges = np.arange(np.floor(ends.min()), ends.max() + width + 1, width) - 0.5
    shares = [100 * np.histogram(y, edges)[0] / len(y) for y in (*simulated, data)]
    title = model.outcome + ", as a rating from 1 up" * first
    middles = (edges[1:] + edges[:-1]) / 2
    panel = Panel(Axis.covering(title, middles), Axis.covering("% of rows", shares, 0))
    for share in shares[:-1]:
        panel.line("thin series-0", middles, share)
    panel.line("observed", middles, shares[-1])
    return Figure(
        "plot",
        [panel],
        f"A chart of the distribution of {model.outcome}, in the data and simulated",
        "If the model suits the data, the data's line looks like one of the others.",
        [("observed", "the data"), ("thin series-0", f"{len(simulated)} simulations")],
    )
