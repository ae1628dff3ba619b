"""Everything that the solver cannot fit goes to Bambi, with nutpie."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import xarray as xr

from pooling.analysis.engines.anchors import at_zero
from pooling.analysis.engines.centring import evidence
from pooling.analysis.engines.sampling import MOST_WATCHED_GROUPS, Attempt, Sampling
from pooling.analysis.engines.translation import Translation
from pooling.analysis.fitted import Fitted
from pooling.analysis.study import Study
from pooling.analysis.tables import posterior
from pooling.design import Draws
from pooling.diagnostics import MIN_ESS, Diagnostics, diagnose

MOST_ATTEMPTS = 4
FIRST_DRAWS = 1250
DRAWS_IF_ALL_CENTRED = 750  # Such draws are nearly independent.
MOST_DRAWS = 8000
# For the draws of all groups' effects, of which the sampler holds several copies.
MOST_NUMBERS = 40_000_000


def fit(
    study: Study, rng: np.random.Generator, announce: Callable[[str], None]
) -> tuple[Draws, Sampling]:
    """Sample until the diagnostics pass. If they never do, keep the best attempt."""
    effects = sum(len(g.labels) * g.columns.shape[1] for g in study.design.groupings)
    columns = sum(g.columns.shape[1] for g in study.design.groupings)
    most_draws = int(np.clip(MOST_NUMBERS // (4 * effects), 500, MOST_DRAWS))
    count, target, may_centre = min(FIRST_DRAWS, most_draws), 0.9, True
    attempts: list[Attempt] = []
    own = None
    while len(attempts) < MOST_ATTEMPTS:
        announce(f"Sampling, attempt {len(attempts) + 1}" if attempts else "Sampling")
        centring = evidence(study, own) if may_centre else {}
        translation = Translation(study, centring)
        if not attempts and len(centring) == columns:
            count = min(count, DRAWS_IF_ALL_CENTRED)
        raw = translation.model.fit(
            draws=count,
            tune=1000 if attempts else 500,
            chains=4,
            inference_method="nutpie",
            nuts={"target_accept": target},
            random_seed=int(rng.integers(2**31)),
            progressbar=False,
            compute_convergence_checks=False,  # `_diagnose` holds it to a higher bar.
        )
        draws = at_zero(study, translation.draws(raw["posterior"].to_dataset()))
        attempt = Attempt(count, target, bool(centring), _diagnose(study, draws, raw))
        del raw
        attempts.append(attempt)
        if attempt is min(attempts, key=lambda each: each.diagnostics.shortfall):
            best, shown = draws, attempt
        if not attempt.diagnostics.problems:
            break
        own = Fitted(study, draws).typical()
        count, target, may_centre = _remedy(attempts, most_draws)
    watched = all(len(g.labels) <= MOST_WATCHED_GROUPS for g in study.design.groupings)
    size = shown.diagnostics.effective_size
    return best, Sampling("nutpie", 4 * shown.draws, size, (*attempts,), shown, watched)


def _remedy(attempts: list[Attempt], most_draws: int) -> tuple[int, float, bool]:
    """Smaller steps for divergences, and more draws for slow mixing."""
    failed = attempts[-1]
    found, draws, target = failed.diagnostics, failed.draws, failed.target_accept
    if found.divergences:
        target = 1 - (1 - target) / 8
    if replace(found, divergences=0).problems:
        draws = min(
            most_draws, (4 if found.effective_size < MIN_ESS / 2 else 2) * draws
        )
    # Divergences that outlast smaller steps point to a funnel, which centring makes.
    funnel = sum(bool(each.diagnostics.divergences) for each in attempts) > 1
    return draws, target, not funnel


def _diagnose(study: Study, draws: Draws, raw: xr.DataTree) -> Diagnostics:
    named = posterior(study, draws)
    for dim, size in named.sizes.items():
        if str(dim).endswith("__factor_dim") and size > MOST_WATCHED_GROUPS:
            spread = np.linspace(0, size - 1, MOST_WATCHED_GROUPS).astype(int)
            named = named.isel({dim: spread})
    parts = {"posterior": named, "sample_stats": raw["sample_stats"].to_dataset()}
    return diagnose(xr.DataTree.from_dict(parts))
