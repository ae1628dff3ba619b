"""report.html: one page that needs no other file, and no network."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from pooling.analysis import Analysis
from pooling.analysis.checks import RARE
from pooling.analysis.effects import Effect, Scenarios, effects, variation
from pooling.analysis.words import joined
from pooling.report import draft, group_figures, statements, tables
from pooling.report.chart import Figure
from pooling.report.check_figure import check_figure
from pooling.report.effect_figures import effect_figure
from pooling.report.raw_data import RawData
from pooling.report.rendering import render
from pooling.report.statements import Statement
from pooling.report.summary import headline, rounded_estimates
from pooling.report.tables import Table
from pooling.report.units import Units

_MOST_ON_THE_FIRST_SCREEN = 4


@dataclass(frozen=True)
class Section:
    """All that is shown of one effect, or of one grouping."""

    title: str
    statement: Statement
    figures: list[Figure]
    tables: list[Table]


def page(analysis: Analysis, folder: Path) -> str:
    study, units = analysis.study, Units.of(analysis.study)
    raw, scenarios = RawData.of(study, units), Scenarios(analysis.fitted)
    found = effects(scenarios)
    varied = variation(scenarios, np.random.default_rng([analysis.seed, 2]))
    results = [_effect(each, found, raw, units, study.model.levels) for each in found]
    groupings = [
        _grouping(
            analysis,
            k,
            statements.of_spread(s, units, adjusted=bool(found)),
            raw,
            units,
        )
        for k, s in enumerate(varied.groupings)
    ]
    average = statements.of_average(varied, units)
    said = [*(s.statement for s in results), average, *(s.statement for s in groupings)]
    chief = _chief(found, results)
    sources = dict.fromkeys(each.variable.source for each in found if not each.by)
    subject = joined(sources or study.model.formula.groups)
    if len(sources) > _MOST_ON_THE_FIRST_SCREEN:
        subject = f"{len(sources)} predictors"
    drafted = analysis.verdict != "stop"
    return render(
        "page.html",
        analysis=analysis,
        folder=folder,
        title=f"{study.model.outcome} by {subject}",
        extent=draft.extent(analysis),
        headline=headline(analysis),
        units=units,
        how_to_read=draft.how_to_read(analysis, units),
        chief=chief[:_MOST_ON_THE_FIRST_SCREEN] or [average],
        untold=max(0, len(chief) - _MOST_ON_THE_FIRST_SCREEN),
        first_figure=(results or groupings)[0].figures[0],
        average=average,
        results=results,
        groupings=groupings,
        shares=tables.of_variation(varied, units),
        estimates=rounded_estimates(analysis),
        priors=tables.of_priors(analysis),
        rivals=tables.of_rivals(analysis),
        checks=tables.of_checks(analysis),
        rare=RARE,
        check_figure=check_figure(analysis),
        attempts=tables.of_attempts(analysis),
        dropped=tables.of_dropped(analysis),
        methods=draft.methods(analysis) if drafted else [],
        findings_drafted=draft.results(analysis, units, said) if drafted else [],
        version=version("partial-pooling"),
    )


def _chief(found: list[Effect], results: list[Section]) -> list[Statement]:
    """For the first screen, where an interaction that is not clear needs no numbers."""
    # A slope that differs from arm to arm has been told already, and better.
    told = {each.variable for each in found if each.by and each.is_clear}
    return [
        Statement(section.statement.lead, [])
        if each.by and not each.is_clear
        else section.statement
        for each, section in zip(found, results, strict=True)
        if each.by or each.variable not in told
    ]


def _effect(
    effect: Effect,
    among: list[Effect],
    raw: RawData,
    units: Units,
    levels: tuple[str, ...],
) -> Section:
    shown = tables.of_effect(effect, units) + tables.of_ratings(effect, levels, units)
    if effect.reverse:
        shown += tables.of_effect(effect.reverse, units)[1:]
    return Section(
        " by ".join(each.name for each in (effect.variable, *effect.by)),
        statements.of_effect(effect, units, among),
        [effect_figure(effect, raw, units)],
        shown,
    )


def _grouping(
    analysis: Analysis, k: int, statement: Statement, raw: RawData, units: Units
) -> Section:
    name = analysis.study.design.groupings[k].name
    groups = analysis.groups[analysis.groups["grouping"] == name]
    figures = [
        group_figures.own_lines(groups, analysis, k, raw, units),
        group_figures.departures(groups, name, units),
        *group_figures.shrinkage(groups, analysis, k),
    ]
    table = tables.of_groups(groups, analysis, k, units)
    return Section(name, statement, [*filter(None, figures)], [table])
