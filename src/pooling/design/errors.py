"""The one exception of formulas and design matrices."""


class DesignError(ValueError):
    """The formula cannot be read, or the data cannot support it."""
