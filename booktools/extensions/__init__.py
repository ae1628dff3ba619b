"""The Sphinx extensions of this book, one to a module."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from booktools.extensions import (
    citations,
    downloads,
    example_report,
    execution,
    exercises,
    mathematics,
    pictures,
    progress,
    quiz,
    workshop,
)

EXTENSIONS = (
    citations,
    downloads,
    example_report,
    execution,
    exercises,
    mathematics,
    pictures,
    progress,
    quiz,
    workshop,
)


def setup(app: Sphinx) -> ExtensionMetadata:
    for extension in EXTENSIONS:
        extension.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
