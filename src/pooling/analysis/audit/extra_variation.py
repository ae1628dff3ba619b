"""More variation than a Poisson or binomial outcome allows."""

from collections.abc import Iterator
from dataclasses import replace

from pooling.analysis.audit.rival import Rival, boundary_test
from pooling.analysis.engines.screen import Screened

KIND = "variation"
LEVEL = 0.005


def rivals(base: Screened) -> Iterator[Rival]:
    study, family = base.study, base.study.model.family
    # With one row a group, the groups' own effects are that variation already.
    sizes = [len(each.labels) for each in study.design.groupings]
    if family.looser and max(sizes) < 0.75 * len(study.y):
        yield Rival(
            study.model.formula.outcome.columns,
            "With extra variation",
            f"{study.model.outcome} varies more from row to row than a "
            f"{family.description} model allows.",
            replace(study.request, family=family.looser),
            lambda: study,
            boundary_test,
            changes=("widens",),
            loose=True,
            is_misfit=False,
        )
