"""Fill in a template. Everything that goes in is escaped, so users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pooling.analysis.words import counted, joined, number, with_interval

_TEMPLATES = Environment(
    loader=PackageLoader("pooling.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    counted=counted, joined=joined, number=number, with_interval=with_interval
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
