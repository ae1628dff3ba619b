"""Simulated studies for the tests of the report."""

import numpy as np
import pandas as pd

LONG = "The Royal Infirmary and University Teaching Hospitals Trust, ward "
MARKUP = '</script><img src=x onerror="document.title=1">{{7*7}}&amp;'


def trial(patients=40):
    """Pain falls by 2 a week on the drug, and not at all without it."""
    rng = np.random.default_rng(0)
    patient, week = np.divmod(np.arange(5 * patients), 5)
    treated = patient % 2
    start, slope = rng.normal([50, 0], [6, 0.7], (patients, 2))[patient].T
    pain = rng.normal(start + (slope - 2 * treated) * week, 2)
    arm = np.array(["control", "drug"])[treated]
    return pd.DataFrame({"patient": patient, "week": week, "arm": arm, "pain": pain})


def awkward():
    """A study whose every name could upset a page or a spreadsheet, and its columns."""
    rng = np.random.default_rng(0)
    groups = ["北京", "दिल्ली", "القاهرة", "École (1)", "=1+1", "x" * 90, MARKUP]
    groups += [LONG + "A", LONG + "B"]
    group, level = np.arange(180) % len(groups), np.arange(180) // 90
    x = rng.normal(size=180)
    columns = {
        "<b>exam</b> $\\%^$": rng.normal(1e6 + 1e4 * (group + x + level), 1e4),
        "=reading_score_at_the_start_of_the_school_year (11)": x,
        "</style><i>类型</i>": np.array([MARKUP, "@" + LONG.strip()])[level],
        "<u>école</u>": np.array(groups)[group],
    }
    return pd.DataFrame(columns), list(columns)
