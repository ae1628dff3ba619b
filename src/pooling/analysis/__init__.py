"""Fit a hierarchical model to a user's data, check it, and audit it against rivals.

`pooling.analyse` and `pooling report` both call `prepare` and then `run`. Nothing here
draws a figure or writes a file: see `pooling.report`.
"""

from pooling.analysis.findings import Choice, Finding
from pooling.analysis.request import Request
from pooling.analysis.result import Analysis
from pooling.analysis.running import prepare, run

__all__ = ["Analysis", "Choice", "Finding", "Request", "prepare", "run"]
