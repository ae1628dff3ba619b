"""Paragraphs of methods and results, from the model that was fitted."""

from pooling.analysis import Analysis
from pooling.analysis.audit import CHANGES, TOO_LARGE
from pooling.analysis.words import counted, joined
from pooling.report.statements import Statement
from pooling.report.units import Units


def extent(analysis: Analysis) -> str:
    """Such as "4,059 rows in 65 groups (by school)"."""
    groups = joined(
        f"{counted(len(each.labels), 'group')} (by {each.name})"
        for each in analysis.study.design.groupings
    )
    return f"{counted(len(analysis.study.y), 'row')} in {groups}"


def how_to_read(analysis: Analysis, units: Units) -> str:
    """What the results in the outcome's units are, and whom they are for."""
    sentences = ["Brackets hold 95% credible intervals."]
    if len({c for term in analysis.study.design.terms for c in term.columns}) > 1:
        sentences.append(
            "Each result holds the other predictors as they are in the file."
        )
    if units.key:
        sentences.append(f"Ratings are numbered {units.key}.")
    if units.ratio:
        sentences.append(f"Results are for {units.typical}, unless they say otherwise.")
    else:
        sentences.append(
            f"Results hold for {units.typical} and for the population alike."
        )
    return " ".join(sentences)


def methods(analysis: Analysis) -> list[str]:
    model, study = analysis.model, analysis.study
    dropped = len(study.records.dropped)
    after = f", after leaving out {counted(dropped, 'row')}" * bool(dropped)
    priors = [
        f"{name}, {prior}" for name, prior in model.prior_table()["prior"].items()
    ]
    fitted = [
        f"We analysed {extent(analysis)}{after}.",
        f"We fitted {model.description()}.",
        f"Its formula was {analysis.formula}.",
        *_given_columns(analysis),
        model.origin(),
        f"The priors were: {'; '.join(priors)}.",
        *model.prior_notes(),
    ]
    computed = [
        analysis.sampling.description(),
        _checked(analysis),
        _audited(analysis),
    ]
    return [" ".join(filter(None, sentences)) for sentences in (fitted, computed)]


def results(analysis: Analysis, units: Units, statements: list[Statement]) -> list[str]:
    cautions = [each.summary for each in analysis.findings if each.level == "caution"]
    found = " ".join([how_to_read(analysis, units), *map(str, statements)])
    return [found, *[" ".join(["Some care is needed.", *cautions])] * bool(cautions)]


def _given_columns(analysis: Analysis) -> list[str]:
    request, names = analysis.study.request, analysis.study.records.names
    roles = {"number of trials": request.trials, "known standard error": request.se}
    sentences = [
        f"Each row's {role} was {names[column]}."
        for role, column in roles.items()
        if column
    ]
    if (levels := analysis.model.levels)[2:]:
        sentences.append(f"From lowest to highest, the ratings were {joined(levels)}.")
    return sentences


def _checked(analysis: Analysis) -> str:
    checks, rows = analysis.checks, len(analysis.study.y)
    some = f" of {len(checks.rows):,} of the rows" * (len(checks.rows) < rows)
    table, parts = checks.table, []
    if len(found := table[table["detected"]]):
        names = "; ".join(found.index)
        parts.append(f"detected a misfit in {counted(len(found), 'feature')} ({names})")
    if len(rest := table[~table["detected"]]):
        least = rest["tail_probability"].min()
        parts.append(
            f"did not detect {'one' if parts else 'a misfit'} in "
            f"{counted(len(rest), 'feature')} ({'; '.join(rest.index)}), where the "
            f"smallest tail probability was {least:.2g}"
        )
    return (
        f"Posterior predictive checks, with {checks.replicates:,} replicates{some}, "
        f"{'; they '.join(parts)}."
    )


def _audited(analysis: Analysis) -> str:
    outcomes = analysis.rivals["outcome"]
    tried, changed = (outcomes != TOO_LARGE).sum(), outcomes.index[outcomes == CHANGES]
    if not tried:
        return "No rival model was tried."
    compared = f"We compared it with quick fits of {counted(tried, 'rival model')}"
    if not len(changed):
        return (
            f"{compared}; none was both supported by the data and changed the answer."
        )
    names = joined(f'"{name}"' for name in changed)
    return f"{compared}, and kept it although the answer changed under {names}."
