"""The solver's symmetries: row order, labels and units."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from pooling import exact

COLUMNS = {"outcome": "y", "predictor": "x", "group": "g"}
seeds = st.integers(0, 2**32 - 1)


def study(seed):
    rng = np.random.default_rng(seed)
    g = np.repeat(np.arange(6), [6, *rng.integers(1, 9, 5)])
    x = rng.normal(1, 1, len(g))
    y = rng.normal(size=6)[g] + rng.normal(1, 0.5, 6)[g] * x + rng.normal(size=len(g))
    return pd.DataFrame({"g": g, "x": x, "y": y})


def posterior(data):
    return exact.fit(data, **COLUMNS, draws=1000, seed=0)["posterior"].to_dataset()


@settings(max_examples=10)
@given(seeds)
def test_row_order_does_not_change_the_draws(seed):
    data = study(seed)
    before, after = posterior(data), posterior(data.sample(frac=1, random_state=seed))
    for name in before:
        np.testing.assert_allclose(after[name], before[name], atol=1e-7)


@settings(max_examples=10)
@given(seeds, st.permutations("abcdef"))
def test_relabelling_moves_only_the_labels(seed, labels):
    data = study(seed)
    before = posterior(data)
    after = posterior(data.assign(g=np.array(labels)[data["g"]]))
    difference = after.sel(g__factor_dim=labels).drop_vars("g__factor_dim") - before
    for name, values in difference.items():
        gap = abs(values)
        if "g__factor_dim" in values.dims:  # Groups swap their random numbers.
            error = values.std(("chain", "draw")) / np.sqrt(1000)
            gap = abs(values.mean(("chain", "draw"))) - 5 * error
        assert gap.max() < 1e-7, name


@settings(max_examples=15)
@given(seeds, st.floats(-9, 9), st.floats(-9, 9))
def test_rescaling_the_columns_rescales_the_draws(seed, y_power, x_power):
    data, y_unit, x_unit = study(seed), 10**y_power, 10**x_power
    before = posterior(data)
    after = posterior(data.assign(y=data["y"] * y_unit, x=data["x"] * x_unit))
    for name in before:
        unit = y_unit / x_unit if name.startswith("x") else y_unit
        np.testing.assert_allclose(after[name] / unit, before[name], atol=1e-6)
