"""Fill in a template. Everything that goes in is escaped, so users' text stays text."""

from base64 import b64encode
from hashlib import sha256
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


def _digest(template: str) -> str:
    """Of a script, by which the page allows that one to run and no other."""
    return "sha256-" + b64encode(sha256(render(template).encode()).digest()).decode()


_TEMPLATES.globals["digest"] = _digest
