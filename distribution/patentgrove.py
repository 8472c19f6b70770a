"""Patent Grove sorts patents into your own technology tree. These names and the command line are its stable surface."""

# The wheel ships this file as patentgrove/__init__.py, beside core/, ui/ and pages/.
from .core import __version__
from .core.api import GroveWarning, Result, Score, classify, read, score, sunburst
from .core.domain.errors import GroveError

__all__ = ["GroveError", "GroveWarning", "Result", "Score", "__version__", "classify", "read", "score", "sunburst"]
