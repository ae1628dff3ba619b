"""What was found, in plain sentences. None of them claims a cause."""

from dataclasses import dataclass

from pooling.analysis.effects import (
    Comparison,
    Effect,
    Series,
    Spread,
    Variable,
    Variation,
)
from pooling.analysis.words import joined
from pooling.report.units import Units, percentage

_MOST_DETAILS = 6
_NOT_NONE = "Not clear does not mean none: any value in the brackets is plausible."
_VERBS = {1: "rises", -1: "falls", 0: "shows no clear change"}


@dataclass(frozen=True)
class Statement:
    """A sentence that can be read alone, and the numbers behind it."""

    lead: str
    details: list[str]

    def __str__(self) -> str:
        return " ".join([self.lead, *self.details])


def of_effect(effect: Effect, units: Units, among: list[Effect]) -> Statement:
    """`among` holds all the model's effects, for what this one leaves unsaid."""
    if effect.by:
        return _interaction(effect, units)
    variable, [series] = effect.variable, effect.series
    if variable.has_levels:
        lead = _higher_or_lower(variable, series, units.quantity)
    else:
        lead = _rises_or_falls(variable, series, units.quantity)
    details = [_sentence(_numbers(variable, series, units, "it"))]
    details += _left_open(variable, series, units)
    partners = dict.fromkeys(
        other.name
        for each in among
        if variable in (members := (each.variable, *each.by))
        for other in members
        if other is not variable
    )
    if partners:
        details.append(f"This is an average over {joined(partners)}.")
    if series.comparisons[_MOST_DETAILS:]:
        details.append("Among so many comparisons, some may look clear by chance.")
    if variable.part and variable.source in {each.variable.column for each in among}:
        details.append(f"This is beyond the link with {variable.source} itself.")
    return Statement(lead, details)


def of_average(found: Variation, units: Units) -> Statement:
    wide = found.population
    where = f"For {units.typical}" if wide else "On average"
    return Statement(
        f"{where}, {units.quantity} comes to {units.mean(found.typical)}.",
        [f"For the population of groups it is {units.mean(wide)}."] if wide else [],
    )


def of_spread(spread: Spread, units: Units, *, adjusted: bool) -> Statement:
    name, slope = spread.grouping, units.ratio or "slope"
    left = " that the predictors leave" * adjusted
    scale = ", on the model's own scale" * bool(units.ratio)
    alike = " with rows like the file's" * adjusted
    usual = f"a typical {name}'s {'times' if units.ratio else 'plus'} "
    slopes = [("", spread.new_slopes), (usual, spread.new_offsets)]
    return Statement(
        f"Differences by {name} make up {percentage(spread.share)} of the "
        f"variance{left}{scale}.",
        [
            f"For a new {name}{alike}, expect {units.quantity} to average "
            f"{units.range(spread.new_group)} (95% range).",
            *(
                f"Expect its {slope} for {term} to be {start}{units.link_range(found)}."
                for start, terms in slopes
                for term, found in terms.items()
            ),
        ],
    )


def setting(series: Series) -> str:
    """Such as "arm is drug"."""
    return joined(f"{v.name} is {v.label(x)}" for v, x in series.where.items())


def one_step(variable: Variable) -> str:
    return f"for each step of {variable.label(variable.step)} in {variable.name}"


def _higher_or_lower(variable: Variable, series: Series, what: str) -> str:
    first, *others = variable.point_labels
    sides = []
    for sign, word in ((1, "higher"), (-1, "lower")):
        pairs = zip(others, series.comparisons, strict=True)
        if found := [name for name, each in pairs if each.link.sign == sign]:
            sides.append(f"{word} where {variable.name} is {_either(found)}")
    if sides:
        return f"On average, {what} is {', and '.join(sides)} than where it is {first}."
    each_alone = ", each taken alone," * bool(others[1:])
    return (
        f"It is not clear whether {what} is higher or lower where {variable.name} is "
        f"{_either(others)}{each_alone} than where it is {first}."
    )


def _left_open(variable: Variable, series: Series, units: Units) -> list[str]:
    """Of the comparisons that are not clear for a typical group."""
    names = variable.point_labels
    unclear = [each for each in series.comparisons if not each.link.sign]
    sentences = []
    if variable.has_levels and 0 < len(unclear) < len(series.comparisons):
        levels = _either([names[each.end] for each in unclear])
        sentences.append(
            f"The difference is not clear where {variable.name} is {levels}."
        )
    sentences += [_NOT_NONE] * bool(unclear)
    wide = [
        f"{units.change(each.population)} where {variable.name} is {names[each.end]} "
        f"rather than {names[each.start]}"
        for each in unclear
        if each.population and each.population.sign
    ]
    if wide[_MOST_DETAILS:]:
        wide[_MOST_DETAILS:] = ["as the table shows for the rest"]
    if wide:
        sentences.append(
            "Over the whole population of groups, rather than in a typical one, there "
            f"is a clear difference: {joined(wide)}."
        )
    return sentences


def _rises_or_falls(variable: Variable, series: Series, what: str) -> str:
    verbs = [_VERBS[each.link.sign] for each in series.comparisons]
    if set(verbs) == {_VERBS[0]}:
        return f"There is no clear link between {variable.name} and {what}."
    if not variable.has_slope:
        low, *_, high = names = variable.point_labels
        start = f"As {variable.name} goes from {low} to"
        if len(set(verbs)) == 1:
            return f"{start} {high}, {what} {verbs[0]}."
        then = f"from there to {high}, it {verbs[1]}"
        return f"{start} {names[1]}, {what} {verbs[0]}; {then}."
    opening = {
        "": f"As {variable.source} rises",
        "within": f"Within one {variable.grouping}, as {variable.source} rises",
        "between": f"From one {variable.grouping} to another, as the mean of "
        f"{variable.source} rises",
    }
    return f"{opening[variable.part]}, {what} {verbs[0]}."


def _numbers(variable: Variable, series: Series, units: Units, it: str) -> str:
    """One comparison in full, or several in brief: the tables have the rest."""
    places, means = _places(variable), [*map(units.level, series.means)]
    if len(series.comparisons) == 1:
        return _compared(variable, series.comparisons[0], means, units, it)
    if not variable.has_levels:
        points = (f"{mean} {at}" for mean, at in zip(means, places, strict=True))
        return f"{it} is {joined(points)}."
    changes = [
        f"{units.change(each.difference, named=not k)} {places[each.end]}"
        for k, each in enumerate(series.comparisons)
    ]
    if changes[_MOST_DETAILS:]:
        changes[_MOST_DETAILS:] = ["as the table shows for the rest"]
    first = f"{it} is {means[0]} {places[0]}"
    return f"{first}, and differs from that by {joined(changes)}."


def _places(variable: Variable) -> list[str]:
    return [f"where {variable.name} is {name}" for name in variable.point_labels]


def _compared(
    variable: Variable, found: Comparison, means: list[str], units: Units, it: str
) -> str:
    if variable.has_slope and not units.ratio:
        return f"{it} changes by {units.change(found.link)} {one_step(variable)}."
    (first, last), (start, end) = variable.point_labels, means
    if variable.has_levels:
        before, after = _places(variable)
        text = f"{it} is {end} {after}, against {start} {before}"
    else:
        text = f"{it} goes from {start} to {end} as {variable.name} goes "
        text += f"from {first} to {last}"
    text += f", a difference of {units.change(found.difference)}."
    if found.chances:
        value, interval = units.link(found.chances).split(" ", 1)
        text += f" That is {value} times as likely {interval}."
    if units.ratio:
        step = f" {one_step(variable)}" * variable.has_slope
        text += f" The {units.ratio} is {units.link(found.link)}{step}."
    return text


def _interaction(effect: Effect, units: Units) -> Statement:
    name, (partner, *others) = effect.variable.name, (each.name for each in effect.by)
    claim = f"the link between {name} and {units.quantity} depends on {partner}"
    if others:
        claim += f" in a way that changes with {joined(others)}"
    lead = f"{claim}."
    if not effect.is_clear:
        lead = f"there is no clear sign that {claim}, but that does not rule it out."
    details = [
        f"Where {setting(each)}, "
        + _numbers(effect.variable, each, units, units.quantity)
        for each in effect.series[:_MOST_DETAILS]
    ]
    if effect.series[_MOST_DETAILS:]:
        details.append("The tables have the rest.")
    gaps = [
        found.gap for each in effect.series for found in each.comparisons if found.gap
    ]
    if len(gaps) == 1:
        how = f"{units.ratio} over" if units.ratio else "less"
        details.append(f"The second {how} the first is {units.link(gaps[0])}.")
    return Statement(
        _sentence(lead), details if effect.is_clear or len(gaps) == 1 else []
    )


def _either(names: list[str]) -> str:
    if len(names) > _MOST_DETAILS:
        return f"one of {len(names)} levels"
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
