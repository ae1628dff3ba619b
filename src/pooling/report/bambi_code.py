"""An analysis's model as a plain Bambi script. Users' text is only ever quoted."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pooling.analysis import Analysis
from pooling.analysis.default_priors import read_priors
from pooling.analysis.priors import Prior
from pooling.analysis.study import Study
from pooling.design import variable
from pooling.design.functions import NAMESPACE
from pooling.report.bambi_model import BambiModel

_LINE = 88
_IMPORTS = {
    "az.": "import arviz as az",
    "bmb.": "import bambi as bmb",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "pm.": "import pymc as pm",
}


def bambi_code(analysis: Analysis) -> str:
    """A script that fits the same model. A data frame must be there as `data`."""
    return "\n\n".join(bambi_steps(analysis.study, analysis.seed).values()) + "\n"


def bambi_steps(study: Study, seed: int) -> dict[str, str]:
    """The script in four parts: "imports", "rows", "model" and "fit"."""
    plan = BambiModel(study)
    steps = {"rows": _rows(plan), "model": _model(plan), "fit": _fit(seed)}
    code = {name: "\n".join(lines) for name, lines in steps.items()}
    return {"imports": "\n".join(_imports(plan, "\n".join(code.values())))} | code


def source(study: Study) -> str:
    """The file by its full path, or the name that stands for a data frame."""
    file = study.request.file
    return "data" if file is None else _text(str(file.resolve()))


def user_priors(study: Study) -> str:
    """The `priors` that `analyse` was given."""
    given = read_priors(study.request.priors, study.design, study.model.parameters)
    return _priors({name: _prior(prior) for name, prior in given.items()})


def _imports(plan: BambiModel, code: str) -> Iterator[str]:
    yield from (line for prefix, line in _IMPORTS.items() if prefix in code)
    called = set(
        re.findall(r"(?<![\w.])(\w+)\(", " ".join([plan.outcome, *plan.parts]))
    )
    if mathematics := sorted(called & NAMESPACE.keys()):
        yield f"from numpy import {', '.join(mathematics)}"
    yield "\nimport pooling"
    if called & {"within", "between"}:
        yield "import pooling.design  # adds within() and between() to formulas"
    if "sparse" in called:
        yield "from pooling.analysis.engines.sparse_groups import sparse"
    yield "from pooling.reading import read_columns"
    yield "\npooling.setup()"
    yield 'bmb.config["UNUSED_PRIORS"] = "error"'


def _rows(plan: BambiModel) -> Iterator[str]:
    study, names = plan.study, plan.names
    data, model = study.records.data, study.model
    values = [name for name in data if name not in model.formula.groups]
    values += [
        name for name in model.formula.groups if name in model.formula.predictors
    ]
    categories = [n for n in values if isinstance(data[n].dtype, pd.CategoricalDtype)]
    given = {
        "ids": list(model.formula.groups),
        "values": values,
        "categorical": [name for name in categories if _has_numbers(data[name])],
        "missing": list(study.request.missing),
        "sheet": study.request.sheet,
    }
    options = [f"{k}={_literal(v)}" for k, v in given.items() if v not in ([], None)]
    yield "# The complete rows, with ids and categories as text."
    yield _bracketed("rows = read_columns(", [source(study), *options], ").data")
    if changed := {
        old: new for old, new in names.items() if old in data and old != new
    }:
        yield "# Bambi cannot use these names."
        yield _bracketed("rows = rows.rename(columns={", _pairs(changed), "})")
    yield from _outcome(plan)
    for name in model.formula.predictors:
        column = _column(names[name])
        if name in categories:
            yield "# The first level is the reference."
            yield _ordered(column, list(data[name].cat.categories))
        elif name in model.centres:
            yield f"{column} -= {column}.mean()"
        elif study.design.data[name].dtype.kind == "i":
            yield f"{column} = {column}.astype(int)"
    for grouping in study.design.groupings:
        if grouping.by[1:]:
            parts = (f"{_column(names[name])}.astype(str)" for name in grouping.by)
            yield "# Only the combinations that occur are groups."
            joined = ' + ":" + '.join(parts)
            yield f"{_column(names[grouping.name])} = pd.Categorical({joined})"
    if _errors_differ(study):
        yield f'rows["log_se"] = np.log({_column(plan.known("se"))})'


def _has_numbers(column: pd.Series) -> bool:
    """Whether a category could be mistaken for a quantity."""
    return any(re.search(r"\d", level) for level in column.cat.categories)


def _outcome(plan: BambiModel) -> Iterator[str]:
    model = plan.study.model
    if model.formula.outcome.function or not model.levels:
        return
    column = _column(plan.names[model.outcome])
    levels: list[Any] = list(model.levels)
    if plan.study.records.data[model.outcome].dtype == float:
        levels = [float(level) for level in levels]
    if model.family.kind == "ordered":
        yield "# The ratings, from lowest to highest."
        yield _ordered(column, levels)
    else:
        yield f"{column} = ({column} == {_literal(levels[-1])}).astype(int)"


def _errors_differ(study: Study) -> bool:
    return "se" in study.known and bool(np.ptp(study.known["se"]))


def _model(plan: BambiModel) -> Iterator[str]:
    study, model = plan.study, plan.study.model
    priors = {name: _prior(prior) for name, prior in plan.common_priors.items()}
    for name, prior in plan.sd_priors.items():
        priors[name] = f'bmb.Prior("Normal", mu=0, sigma={_prior(prior)})'
    priors |= {name: _prior(model.priors[name]) for name in model.family.own}
    formula = _text(f"{plan.outcome} ~ {' + '.join(plan.parts)}")
    more = []
    if _errors_differ(study):
        yield "# The prior on log_se holds its coefficient at 1, so sigma is known."
        formula = f'bmb.Formula({formula}, "sigma ~ 0 + log_se")'
        priors["sigma"] = '{"log_se": bmb.Prior("Normal", mu=1, sigma=0.0001)}'
    elif "se" in study.known:
        priors["sigma"] = _literal(study.known["se"][0])
    if "threshold" in model.priors:
        prior, in_order = (
            model.priors["threshold"],
            "pm.distributions.transforms.ordered",
        )
        priors["threshold"] = _prior(prior, f"transform={in_order}")
        if means := _means_off_zero(plan):
            yield from _thresholds_at_means(prior, means)
            start = f"initval=np.array({_literal(prior.args['mu'])})"
            priors["threshold"] = _prior(
                Prior("Flat", {}), start, f"transform={in_order}"
            )
            more.append('potentials=[(["threshold", *means], threshold_prior)]')
    yield _priors(priors)
    family = f"family={_text(model.family.bambi)}"
    given = [formula, "rows", family, "priors=priors", "center_predictors=False", *more]
    yield _bracketed("model = bmb.Model(", given, ")")
    named = [plan.outcome_name, *plan.common_priors, *plan.sd_priors]
    if aliases := {name: variable(name) for name in named if variable(name) != name}:
        yield "# The draws cannot be stored under a name with a slash."
        yield _bracketed("model.set_alias({", _pairs(aliases), "})")
    if model.has_correlations:
        yield "pooling.correlate(model)  # LKJ(2), for each grouping's varying terms"


def _means_off_zero(plan: BambiModel) -> dict[str, np.ndarray]:
    design, means = plan.study.design, {}
    for term in design.terms:
        columns = design.common[:, term.where]
        if term.factors and (abs(columns.mean(0)) > 1e-9 * columns.std(0)).any():
            means[variable(plan.common_name(term))] = columns.mean(0)
    return means


def _thresholds_at_means(
    prior: Prior, means: Mapping[str, np.ndarray]
) -> Iterator[str]:
    yield "# The thresholds' prior applies where each term is at its mean."
    yield _bracketed("means = {", _pairs(means), "}")
    yield (
        textwrap.dedent(f"""

        def threshold_prior(threshold, *betas):
            shift = sum(pm.math.sum(b * m) for b, m in zip(betas, means.values()))
            prior = pm.{prior.name}.dist({", ".join(_arguments(prior))})
            return pm.logp(prior, threshold - shift).sum()

        """).removesuffix("\n")
        + "\n"
    )


def _fit(seed: int) -> Iterator[str]:
    given = ["draws=2000", "chains=4", 'inference_method="nutpie"']
    given += ['nuts={"target_accept": 0.95}', f"random_seed={seed}"]
    yield _bracketed("fit = model.fit(", given, ")")
    yield "az.diagnose(fit)"
    yield "# Everything but the groups' own offsets, which have a dimension of groups."
    yield "population = fit.posterior.to_dataset().drop_dims("
    yield '    [dim for dim in fit.posterior.dims if dim.endswith("__factor_dim")]'
    yield ")"
    yield 'summary = az.summary(population, ci_prob=0.95, round_to="none")'
    yield 'print(summary.to_string(float_format="{:.4g}".format))'


def _column(name: str) -> str:
    return f"rows[{_text(name)}]"


def _ordered(column: str, levels: list[Any]) -> str:
    given = [column, _literal(levels), "ordered=True"]
    return _bracketed(f"{column} = pd.Categorical(", given, ")")


def _priors(priors: Mapping[str, str]) -> str:
    lines = (f"    {_text(name)}: {prior}," for name, prior in priors.items())
    return "\n".join(["priors = {", *lines, "}"])


def _prior(prior: Prior, *more: str) -> str:
    return f"bmb.Prior({', '.join([_text(prior.name), *_arguments(prior), *more])})"


def _arguments(prior: Prior) -> list[str]:
    return [f"{name}={_literal(value)}" for name, value in prior.args.items()]


def _pairs(mapping: Mapping[str, Any]) -> list[str]:
    return [f"{_text(key)}: {_literal(value)}" for key, value in mapping.items()]


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, list) or np.ndim(value):
        return f"[{', '.join(map(_literal, value))}]"
    return f"{float(value):.10g}"


def _text(value: str) -> str:
    """A string literal, in double quotes where those need no escape."""
    quoted = repr(value)
    return quoted if '"' in value or "'" in value else f'"{quoted[1:-1]}"'


def _bracketed(start: str, items: Iterable[str], end: str) -> str:
    """On one line if they fit, and otherwise an item a line."""
    items = list(items)
    line = start + ", ".join(items) + end
    if len(line) <= _LINE:
        return line
    return "\n".join([start, *(f"    {item}," for item in items), end])
