"""Takes each topic through the steps and gates of a build, and seals the accepted tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import anyio

from inspect_widesearch.authoring.evals import Replies
from inspect_widesearch.authoring.gates import Accepted, Rejected, Thresholds, decide, nearest, shingles
from inspect_widesearch.authoring.steps import ROLES, Step
from inspect_widesearch.authoring.topics import Topic
from inspect_widesearch.catalog.datasets import write_sealed
from inspect_widesearch.catalog.datasets.entry import Entry
from inspect_widesearch.catalog.folder import is_sealed, read_folder, require_sealable
from inspect_widesearch.errors import InputError

TopicState = Accepted | Rejected | Step
"""The state of an unfinished topic is the step that it needs next."""


@dataclass(frozen=True)
class Build:
    topics: Sequence[Topic]
    replies: Replies
    thresholds: Thresholds
    known: Mapping[str, str]
    """A new question must not overlap these questions, which are keyed by a name for messages."""
    out: Path
    overwrite: bool

    def run(self) -> dict[Topic, TopicState]:
        """Ask for the replies that the logs lack, and write the accepted tasks."""
        require_sealable(self.out)
        outcomes = self._outcomes()
        self._tasks_to_keep(outcomes)  # This raises before any token is spent.
        if any(isinstance(outcome, Step) for outcome in outcomes.values()):
            self.replies.settings.require_ready()
        for kind in ROLES:
            steps = [each for each in outcomes.values() if isinstance(each, Step) and each.kind == kind]
            if steps:
                self.replies.ask(kind, steps)
                outcomes = self._outcomes()
        # The folder is checked again, since it may have been changed during the hours in between.
        kept = self._tasks_to_keep(outcomes)
        accepted = [outcome for outcome in outcomes.values() if isinstance(outcome, Accepted)]
        if accepted:
            canary = kept[0].problem.canary if kept else None
            write_sealed(
                self.out,
                [replace(task.problem, canary=canary) for task in accepted],
                {task.problem.id: task.details for task in accepted},
            )
        return outcomes

    def _outcomes(self) -> dict[Topic, TopicState]:
        """Return each topic's state from the replies so far, rejecting questions that overlap another."""
        outcomes = {topic: anyio.run(decide, topic, self.replies, self.thresholds) for topic in self.topics}
        others = {name: shingles(question) for name, question in self.known.items()}
        # Of two questions that overlap, one that is already in the folder stays, or else the earlier topic's.
        released = {entry.problem.id for entry in self._released()}
        for topic in sorted(self.topics, key=lambda topic: topic.id not in released):
            task = outcomes[topic]
            if isinstance(task, Accepted):
                overlap, other = nearest(task.problem.question, others)
                if other and overlap >= self.thresholds.overlap:
                    outcomes[topic] = Rejected("new", f"the question overlaps {other} by {overlap:.2f}")
                else:
                    others[topic.id] = shingles(task.problem.question)
                    outcomes[topic] = replace(task, details=self._with_provenance(task.details))
        return outcomes

    def _with_provenance(self, details: Mapping[str, Any]) -> dict[str, Any]:
        settings = self.replies.settings
        marks: dict[str, Any] = {"labels": ["model-built", "model-verified"]}
        if settings.web:
            marks["web"] = settings.web
        return {**details, "provenance": marks | dict(settings.models) | details["provenance"]}

    def _released(self) -> list[Entry]:
        return read_folder(self.out) if is_sealed(self.out) and not self.overwrite else []

    def _tasks_to_keep(self, outcomes: Mapping[Topic, TopicState]) -> list[Entry]:
        """Return the tasks that are already in the folder, or raise InputError if one would change.

        A build may add tasks to a set, but only `overwrite` lets it change or drop one.
        """
        ours = {o.problem.id: (o.problem, o.details) for o in outcomes.values() if isinstance(o, Accepted)}
        released = self._released()
        for entry in released:
            if ours.get(entry.problem.id) != (replace(entry.problem, canary=None), entry.details):
                raise InputError(
                    f"{self.out} holds the task {entry.problem.id}, which this build would change or drop: "
                    "it was edited, or came from other topics, models, archives, thresholds or logs. "
                    "Choose another --out, or pass --overwrite."
                )
        return released
