"""What a rival model is, and the tests of whether the data support one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from pooling.analysis.engines.screen import Screened
from pooling.analysis.request import Request
from pooling.analysis.study import Study
from pooling.design import Factor, Formula, Varying

type Test = Callable[[Screened, Screened], float]


@dataclass(frozen=True, eq=False)
class Rival:
    """Another model for the same file.

    Attributes:
        columns: The file's columns that it concerns.
        label: It as a choice, such as "With a curve in age".
        doubt: A sentence on what it means if the data support it.
        tell: From its fit, a further sentence on what it finds.
        request: What the user would ask for to have it.
        study: Builds it.
        test: From the two fits, the chance of such evidence if it were not needed.
        lenience: Multiplies the level of its kind, if it is likely beforehand.
        changes: The ways in which it may change the answer.
        split: The least size of what it adds, as a share of the effect that it splits.
        same: Its names for coefficients that keep their meaning under another name.
        refit: Whether its rows or its priors differ, so that it is fitted afresh.
        loose: Whether it frees the size of the noise.
        is_misfit: Whether support for it is worth a caution even if the answer stands.
        otherwise: A sentence for when the data cannot tell, if the user still can.
    """

    columns: tuple[str, ...]
    label: str
    doubt: str
    request: Request
    study: Callable[[], Study]
    test: Test
    lenience: float = 1
    changes: tuple[str, ...] = ("moves", "widens")
    split: float | None = None
    same: Mapping[str, str] = field(default_factory=dict)
    refit: bool = False
    loose: bool = False
    is_misfit: bool = True
    otherwise: str | None = None
    tell: Callable[[Screened], str] | None = None


def asking_for(study: Study, formula: Formula) -> Request:
    """The request for a changed formula, with the study's other options."""
    common = tuple(t for t in formula.common if not _is_exposure(study, t))
    varying = formula.varying
    if study.model.centres and not study.model.correlated:
        # Without correlations, where a slope is centred is part of the model.
        def centred(factor: Factor) -> Factor:
            plain = not factor.function and factor.columns[0] in study.model.centres
            return Factor.parse(f"center({factor.code})") if plain else factor

        varying = Formula(formula.outcome, (), varying).map(centred).varying
    return study.request.with_formula(Formula(formula.outcome, common, varying))


def as_asked(study: Study, request: Request) -> Callable[[], Study]:
    """Builds the model of a request with a formula. Priors by name may not apply."""
    return lambda: Study.of(study.records, replace(request, priors={}), request.asked())


def more_varying(study: Study, more: Varying) -> tuple[Formula, Test]:
    """The formula with further varying terms, and the likelihood-ratio test of them."""

    def test(base: Screened, rival: Screened) -> float:
        added = _columns(rival.study) - _columns(base.study)
        correlations = _pairs(rival.study) - _pairs(base.study)
        return boundary_test(base, rival, added + correlations)

    return study.model.formula.with_varying(more), test


def boundary_test(base: Screened, rival: Screened, freedom: int = 1) -> float:
    """For added variances, which cannot be negative: an even mix of two chi-squares."""
    gain = max(2 * (rival.log_likelihood - base.log_likelihood), 1e-12)
    fewer = special.chdtrc(freedom - 1, gain) if freedom > 1 else 0
    return float(fewer + special.chdtrc(freedom, gain)) / 2


def added_terms_test(groups: int) -> Test:
    """Wald's test that the rival's common terms add nothing to the base's.

    They may rest on as few observations as there are `groups`.
    """

    def test(base: Screened, rival: Screened) -> float:
        contrasts = added_part(base, rival)
        found = contrasts @ rival.mean
        spread = contrasts @ rival.covariance @ contrasts.T
        size = len(found)
        ratio = found @ np.linalg.solve(spread, found) / size
        return float(special.fdtrc(size, max(groups - size - 1, 2), ratio))

    return test


def added_part(base: Screened, rival: Screened) -> np.ndarray:
    """Contrasts of the rival's coefficients, for what the base's columns cannot fit.

    The length of their values is the root mean square of that part, over the rows.
    """
    old, new = base.study.design.common, rival.study.design.common
    size = np.linalg.norm(new, axis=0)
    left = np.linalg.qr(np.hstack([old, new / size]), mode="r")[
        len(old.T) :, len(old.T) :
    ]
    _, lengths, directions = np.linalg.svd(left, full_matrices=False)
    rank = max(1, new.shape[1] - old.shape[1])
    return (lengths[:, None] * directions)[:rank] * size / np.sqrt(len(new))


def _is_exposure(study: Study, term: tuple[Factor, ...]) -> bool:
    exposure = study.request.exposure
    return bool(exposure and term) and (term[0].function, term[0].columns) == (
        "offset",
        (study.records.names[exposure or ""],),
    )


def _columns(study: Study) -> int:
    return sum(each.columns.shape[1] for each in study.design.groupings)


def _pairs(study: Study) -> int:
    groupings = study.design.groupings if study.model.correlated else ()
    return sum(len(each.correlation_names) for each in groupings)
