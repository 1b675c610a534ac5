"""A generated web and its tasks: seed → facts → pages and problems.

Pages and problems are both views of the facts, and neither knows the other. Only `sources` reads both.
"""

from inspect_widesearch.synthetic.dice import VERSION
from inspect_widesearch.synthetic.questions import synthetic_problems
from inspect_widesearch.synthetic.sources import Source, sources
from inspect_widesearch.synthetic.web import synthetic_web

__all__ = ["VERSION", "Source", "sources", "synthetic_problems", "synthetic_web"]
