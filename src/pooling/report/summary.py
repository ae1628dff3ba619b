"""The verdict, the findings and the estimates in brief, for a terminal or notebook."""

import textwrap
from os import PathLike

import pandas as pd

from pooling.analysis import Analysis
from pooling.analysis.words import counted, number
from pooling.report.rendering import render

_WIDTH = 88


def headline(analysis: Analysis) -> tuple[str, str]:
    """The verdict in a few words, and a sentence on what to do."""
    levels = [finding.level for finding in analysis.findings]
    if analysis.verdict == "stop":
        return (
            "Stop: do not report these estimates",
            f"Settle {counted(levels.count('stop'), 'question')} first.",
        )
    if analysis.verdict == "caution":
        return (
            "Caution: usable, with care",
            f"Weigh {counted(levels.count('caution'), 'point')} before you report it.",
        )
    rivals = len(analysis.rivals)
    tried = f", and no rival model changed the answer ({rivals} tried)" * bool(rivals)
    return "OK: no problem found", f"The checks did not detect a misfit{tried}."


def rounded_estimates(analysis: Analysis) -> pd.DataFrame:
    """As text, with no more digits than each row's SD warrants."""
    return analysis.estimates.apply(
        lambda row: row.map(number, doubt=row["sd"]), axis=1
    )


def as_text(analysis: Analysis, folder: str | PathLike[str] = "report") -> str:
    parts = [_wrapped(". ".join(headline(analysis)))]
    for finding in analysis.findings:
        lines = f"[{finding.level}] {finding.written(folder)}".split("\n")
        # A command stays on one line, so that it can be copied.
        parts.append("\n".join(s if s.startswith(" ") else _wrapped(s) for s in lines))
    model = analysis.model
    scale = f"Estimates for {model.scale}, with 95% intervals. {model.origin()}"
    table = rounded_estimates(analysis).rename_axis(None).to_string()
    parts += [analysis.formula, _wrapped(scale), table]
    # A file's text must not move the cursor or change the terminal's colours.
    return "".join(c if c >= " " or c == "\n" else " " for c in "\n\n".join(parts))


def as_html(analysis: Analysis) -> str:
    return render(
        "summary.html",
        analysis=analysis,
        headline=headline(analysis),
        estimates=rounded_estimates(analysis),
        folder="report",
    )


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
