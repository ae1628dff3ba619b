"""The audit: fit a rival model, and see whether the answer changes.

Each kind of rival is a module with a `KIND`, a `LEVEL` and `rivals(base)`. The level is
how often the data may seem to support one of that kind by chance, however many are
tried. A rival that the data support stops the report if it changes the answer, and is a
caution if it does not.
"""

from types import ModuleType

import pandas as pd

from pooling import exact
from pooling.analysis.audit import (
    codes,
    curves,
    extra_variation,
    extremes,
    groupings,
    interactions,
    slopes,
    wider_priors,
    within_between,
)
from pooling.analysis.audit.comparing import concerning, difference
from pooling.analysis.audit.rival import Rival
from pooling.analysis.engines.screen import Screened, Working, screen
from pooling.analysis.findings import Choice, Finding
from pooling.analysis.fitted import Fitted
from pooling.analysis.tables import estimate_table
from pooling.design import DesignError
from pooling.reading import InputError

# A stop in one round ends the audit: a few wild values would favour every rival.
ROUNDS = (
    (extremes,),
    (
        *(groupings, slopes, extra_variation, interactions),
        *(within_between, codes, curves, wider_priors),
    ),
)
UNSUPPORTED = "no sign of it"
SAME_ANSWER = "leaves the answer alone"
CHANGES = "changes the answer"
TOO_LARGE = "too large to try"


def audit(fitted: Fitted) -> tuple[list[Finding], pd.DataFrame]:
    """The findings, and a row for each rival."""
    study, own = fitted.study, fitted.typical()
    estimates = estimate_table(study, fitted.draws)
    findings: list[Finding] = []
    rows = []
    try:
        base = screen(study, Working.of(study, own))
    except (exact.OutOfScope, exact.AccuracyError):
        summary = (
            "The model is too large or too hard for the audit, so no rival was tried."
        )
        findings.append(Finding("caution", "audit", (), summary))
    else:
        for kinds in ROUNDS:
            for kind in kinds:
                rivals = list(kind.rivals(base))
                for rival in rivals:
                    if tried := _try(base, estimates, rival, kind, len(rivals)):
                        rows.append((rival.label, kind.KIND, tried[0]))
                        findings += filter(None, tried[1:])
            if any(finding.level == "stop" for finding in findings):
                break
    table = pd.DataFrame(rows, columns=["rival", "kind", "outcome"])
    return findings, table.set_index("rival")


def _try(
    base: Screened, estimates: pd.DataFrame, rival: Rival, kind: ModuleType, among: int
) -> tuple[str, Finding | None] | None:
    """What came of a rival, or None if the rows cannot support it at all."""
    request, own = base.study.request, base.working.own
    try:
        study = rival.study()
        working = Working.of(study, own) if rival.refit else base.working
        found = screen(study, working, loose=rival.loose)
    except (exact.OutOfScope, exact.AccuracyError):
        summary = f'The rival model "{rival.label}" was too large or too hard to try.'
        untried = Finding("caution", kind.KIND, rival.columns, summary)
        return TOO_LARGE, untried.offering(request, Choice(rival.label, rival.request))
    except (DesignError, InputError):
        return None

    supported = rival.test(base, found) < rival.lenience * kind.LEVEL / among
    change, names = difference(base, found, rival) if supported else ("", [])
    if change and not rival.refit and not rival.loose:
        # One step from the base's fit shows a change, but not how far it goes.
        found = screen(study, Working.of(study, own))
    if change or (supported and rival.is_misfit):
        outcome = CHANGES if change else SAME_ANSWER
        told = rival.tell(found) if rival.tell else ""
        stands = "The model's one coefficient is still a fair average."
        stands = stands if rival.split else "The answer barely changes."
        summary = " ".join(filter(None, [rival.doubt, told, change or stands]))
    elif rival.otherwise:
        outcome, summary = SAME_ANSWER, rival.otherwise
    else:
        return (SAME_ANSWER if supported else UNSUPPORTED), None
    finding = Finding(
        "stop" if change else "caution", kind.KIND, rival.columns, summary
    )
    shown = rival.columns if rival.split is not None else ()
    other = Choice(rival.label, rival.request, concerning(found, shown, names))
    ours = estimates[estimates.index.isin(concerning(base, shown, names).index)]
    return outcome, finding.offering(request, other, ours)
