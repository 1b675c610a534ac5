"""Generates worlds: invented countries with a history, the web that reports it, and questions about it.

A seed and a difficulty give each task's facts. Its gold and its pages are two views of those facts, and
neither knows the other. Only `route` reads both.
"""

from inspect_widesearch.synthetic.difficulty import TIERS, Difficulty
from inspect_widesearch.synthetic.rng import VERSION
from inspect_widesearch.synthetic.web import SyntheticWeb, synthetic_web
from inspect_widesearch.synthetic.world import World
from inspect_widesearch.synthetic.world_names import tasks_named, web_named, world_named

__all__ = [
    "TIERS",
    "VERSION",
    "Difficulty",
    "SyntheticWeb",
    "World",
    "synthetic_web",
    "tasks_named",
    "web_named",
    "world_named",
]
