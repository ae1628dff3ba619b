"""The bar that every fit in the book must clear, and its test against known values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
import xarray as xr

MAX_R_HAT = 1.01
MIN_ESS = 400
MIN_CHAINS = 4
# Four errors reject about one correct fit in fifty, over the book's 79 parameters.
MAX_MONTE_CARLO_ERRORS = 5


class Worst(NamedTuple):
    """The worst value of a diagnostic, and the parameter that has it."""

    value: float
    parameter: str


@dataclass(frozen=True)
class Diagnostics:
    chains: int
    r_hat: Worst
    bulk: Worst
    tail: Worst
    divergences: int

    @property
    def effective_size(self) -> float:
        return min(self.bulk.value, self.tail.value)

    @property
    def problems(self) -> list[str]:
        """Each way in which the fit misses the bar, in words."""
        found = []
        if self.chains < MIN_CHAINS:
            found.append(f"there are {self.chains} chains, not {MIN_CHAINS}")
        if self.r_hat.value > MAX_R_HAT:
            found.append(f"R-hat is {self.r_hat.value:.3f} for {self.r_hat.parameter}")
        for kind, (size, name) in {"bulk": self.bulk, "tail": self.tail}.items():
            if size < MIN_ESS:
                found.append(
                    f"the {kind} effective sample size is {size:.0f} for {name}"
                )
        if self.divergences:
            found.append(f"{self.divergences} of the draws diverged")
        return found

    @property
    def shortfall(self) -> float:
        """How far the fit is from the bar: zero if it clears it."""
        return (
            max(0, (self.r_hat.value - MAX_R_HAT) / (MAX_R_HAT - 1))
            + max(0, MIN_ESS / max(self.effective_size, 1) - 1)
            + self.divergences / 10
        )


def diagnose(fit: xr.DataTree, var_names: Sequence[str] | None = None) -> Diagnostics:
    # Imported here, as it takes a second that the exact solver's users need not wait.
    import arviz_stats as azs

    table = azs.summary(fit, var_names, kind="diagnostics", round_to="none")
    # A chain that never moved has no R-hat, and must not pass for want of one.
    r_hat = table["r_hat"].fillna(float("inf"))
    bulk, tail = (table[f"ess_{kind}"].fillna(0) for kind in ("bulk", "tail"))
    diverges = "sample_stats" in fit and "diverging" in fit["sample_stats"]
    return Diagnostics(
        fit["posterior"].sizes["chain"],
        Worst(r_hat.max(), r_hat.idxmax()),
        Worst(bulk.min(), bulk.idxmin()),
        Worst(tail.min(), tail.idxmin()),
        int(fit["sample_stats"]["diverging"].sum()) if diverges else 0,
    )


def problems(fit: xr.DataTree, var_names: Sequence[str] | None = None) -> list[str]:
    """Each way in which `fit` misses the bar, in words; empty if it clears it."""
    return diagnose(fit, var_names).problems


def assert_converged(fit: xr.DataTree, var_names: Sequence[str] | None = None) -> None:
    """Fail unless `fit` clears the bar."""
    if found := problems(fit, var_names):
        raise AssertionError(f"This fit cannot be trusted: {'; '.join(found)}.")


def assert_matches(summary: pd.DataFrame, exact: pd.DataFrame) -> None:
    """Fail unless `summary` has `exact`'s means and SDs, to Monte Carlo error."""
    if missing := sorted(set(exact.index) - set(summary.index)):
        raise AssertionError(f"The summary lacks {missing}.")
    for moment in ("mean", "sd"):
        rows = summary.loc[exact.index]
        errors = (rows[moment] - exact[moment]).abs() / rows[f"mcse_{moment}"]
        errors = errors.fillna(float("inf"))
        if errors.max() > MAX_MONTE_CARLO_ERRORS:
            raise AssertionError(
                f"The {moment} of {errors.idxmax()} is {errors.max():.1f} "
                "Monte Carlo errors from its exact value."
            )
