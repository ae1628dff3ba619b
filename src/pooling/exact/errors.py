"""The two ways in which the solver declines to answer."""

from pooling.design import Formula

TOLERANCE = 1e-3  # The largest error in any posterior probability.


class AccuracyError(ArithmeticError):
    """The solver could not reach its stated accuracy, and so gives no answer."""


class OutOfScope(ValueError):
    """The model is past the solver's limits. The message gives its Bambi formula."""


def out_of_scope(formula: Formula, reason: str, arguments: str = "") -> OutOfScope:
    return OutOfScope(
        f"The exact solver {reason}. Use bmb.Model({str(formula)!r}, data{arguments})."
    )


def out_of_reach(name: str) -> AccuracyError:
    return AccuracyError(
        f"The prior on {name!r} and the data disagree by more than floating "
        "point can express. Check that the priors are in the data's units."
    )


def check_rounding(error: float) -> float:
    if not error <= TOLERANCE / 2:
        raise AccuracyError(
            "Rounding error swamps this posterior. Centre the columns, and check "
            "that the priors are in the data's units."
        )
    return error
