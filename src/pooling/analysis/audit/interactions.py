"""A predictor that changes within groups times one that does not: time by arm."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from pooling.analysis.audit.rival import Rival, added_terms_test, as_asked, asking_for
from pooling.analysis.audit.telling import effects_by
from pooling.analysis.engines.screen import Screened
from pooling.analysis.roles import main_effects, times
from pooling.design import groups_varying

KIND = "interaction"
LEVEL = 0.02
FOR_TIME = 1.75  # In a trial, time by treatment is the very effect that is looked for.
SPLIT = 0.1


def rivals(base: Screened) -> Iterator[Rival]:
    study, effects = base.study, main_effects(base.study)
    timed = times(study)
    tried = {term.columns for term in study.design.terms}
    for grouping in sorted(study.design.groupings, key=lambda each: len(each.labels)):
        changes = {f: groups_varying(grouping.index, v) for f, v in effects.items()}
        for inner, outer in permutations(effects, 2):
            columns = (inner.columns[0], outer.columns[0])
            both = frozenset({*inner.columns, *outer.columns})
            if changes[inner] < 2 or changes[outer] or both in tried:
                continue
            tried.add(both)
            alone = len(inner.columns) + len(outer.columns)
            formula = study.model.formula.with_terms((inner, outer))
            request = asking_for(study, formula)
            yield Rival(
                columns,
                f"With {inner.name} by {outer.name}",
                f"The effect of {inner.name} depends on {outer.name}.",
                request,
                as_asked(study, request),
                added_terms_test(len(grouping.labels)),
                split=SPLIT,
                tell=partial(effects_by, *columns) if len(both) == alone == 2 else None,
                lenience=FOR_TIME if columns[0] in timed else 1,
            )
