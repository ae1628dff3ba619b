"""The record of how the draws were made."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

from pooling.analysis.words import counted
from pooling.diagnostics import MIN_ESS, Diagnostics

# Among thousands of groups one would miss the bar by chance, after a long wait.
MOST_WATCHED_GROUPS = 200


@dataclass(frozen=True)
class Attempt:
    """One run of four chains, each of `draws`.

    If `centred`, well-measured groups were sampled about their own rows' estimates.
    """

    draws: int
    target_accept: float
    centred: bool
    diagnostics: Diagnostics


@dataclass(frozen=True)
class Sampling:
    """Of the fit that is shown. The solver has no chains, and so no `attempts`."""

    engine: Literal["solver", "nutpie"]
    draws: int
    effective_size: float
    attempts: tuple[Attempt, ...] = ()
    shown: Attempt | None = None
    all_groups_watched: bool = True

    @property
    def problems(self) -> list[str]:
        if self.shown:
            return self.shown.diagnostics.problems
        few = f"the effective sample size is {self.effective_size:.0f}"
        return [few] if self.effective_size < MIN_ESS else []

    def description(self) -> str:
        """Sentences for a methods section."""
        if not self.shown:
            return (
                f"We made {self.draws:,} posterior draws with the exact solver of "
                f"Partial Pooling {version('partial-pooling')}, which integrates the "
                "coefficients out; their effective sample size was "
                f"{self.effective_size:,.0f}."
            )
        found, over = self.shown.diagnostics, "all parameters"
        if not self.all_groups_watched:
            over = f"the population's parameters and {MOST_WATCHED_GROUPS} groups"
        return (
            f"We ran four chains of {self.shown.draws:,} draws after warm-up, using "
            f"Bambi {version('bambi')}, PyMC {version('pymc')} and the NUTS sampler of "
            f"nutpie {version('nutpie')}. Over {over}, the largest R-hat was "
            f"{found.r_hat.value:.3f} and the smallest effective sample size "
            f"{self.effective_size:,.0f}, with "
            f"{counted(found.divergences, 'divergence')}."
        )
