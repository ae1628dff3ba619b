"""Builds the course's site. See docs/site.md."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
POOLING = Path(sys.executable).with_name("pooling")
JUPYTER_BOOK = Path(sys.executable).with_name("jupyter-book")
