"""The parts that a training loop uses. None of them loads Inspect."""

from inspect_widesearch.training.episode import Episode
from inspect_widesearch.training.tasks import training_tasks
from inspect_widesearch.training.tools import open_web
from inspect_widesearch.training.trl import trl_environment

__all__ = ["Episode", "open_web", "training_tasks", "trl_environment"]
