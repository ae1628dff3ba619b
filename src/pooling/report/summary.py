"""The verdict, the findings and the estimates in brief, for a terminal or notebook."""

import textwrap
from os import PathLike

import pandas as pd

from pooling.analysis import Analysis
from pooling.analysis.audit import TOO_LARGE
from pooling.analysis.words import counted, number
from pooling.report.rendering import render

_WIDTH = 88
_ABOUT_COMMANDS = (
    'The command under "As fitted" keeps this model, and the report will say so. The '
    "other fits the rival. Neither has --predict: add it if you want predictions."
)


def headline(analysis: Analysis) -> tuple[str, str]:
    """The verdict in a few words, and a sentence on what to do."""
    levels = [finding.level for finding in analysis.findings]
    if analysis.verdict == "stop":
        return "Stop: do not report these estimates", _way_on(analysis)
    if analysis.verdict == "caution":
        return (
            "Caution: usable, with care",
            f"Weigh {counted(levels.count('caution'), 'point')} before you report it.",
        )
    checks = counted(len(analysis.checks.table), "check")
    tried = int((analysis.rivals["outcome"] != TOO_LARGE).sum())
    rivals = counted(tried, "rival model") if tried else "no rival model"
    return (
        "OK: no problem found",
        f"That rests on {checks} of fit and {rivals}, which cannot find every fault.",
    )


def _way_on(analysis: Analysis) -> str:
    stops = [finding for finding in analysis.findings if finding.level == "stop"]
    problems = f"the {len(stops)} problems" if stops[1:] else "the problem"
    if not all(finding.choices for finding in stops):
        return f"First deal with {problems} below."
    each = f", for each of {problems} below" * bool(stops[1:])
    return f"First choose whether to keep this model or to fit its rival{each}."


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
    if any(finding.choices[1:] for finding in analysis.findings):
        parts.append(_wrapped(_ABOUT_COMMANDS))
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
