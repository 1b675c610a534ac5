"""Runs steps as Inspect evals, and reads the replies that earlier runs have logged.

Each step is a sample, and so has a sandbox of its own: the verifier cannot find the builder's files.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from zipfile import BadZipFile

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, read_eval_log
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.util import Store

from inspect_widesearch._util.preflight import preflight
from inspect_widesearch.authoring.solver import REPLY, build_step
from inspect_widesearch.authoring.steps import ROLES, WITH_TOOLS, Kind, Role, Step
from inspect_widesearch.errors import InputError
from inspect_widesearch.scoring import MAX_RETRIES
from inspect_widesearch.tools import ToolOptions, require_native_search
from inspect_widesearch.tools.use import ToolUse, added_up, read_tool_use


@dataclass(frozen=True)
class BuildSettings:
    """These are the models and tools of a build, and the limits on each of its steps."""

    models: Mapping[Role, str]
    tools: ToolOptions
    max_steps: int
    token_limit: int | None = None
    time_limit: int | None = None
    max_samples: int | None = None

    @cached_property
    def web(self) -> str | None:
        """Return the frozen web's identity, or None on the live web."""
        return self.tools.web_identity()

    def key(self, step: Step) -> str:
        return step.key(self.models[ROLES[step.kind]], self.web)

    def require_ready(self) -> None:
        checks = [partial(_require_model, role, name) for role, name in self.models.items()]
        if self.tools.search == "native":
            checks += [partial(require_native_search, name) for name in self.models.values()]
        preflight(*checks, *self.tools.checks())


class Replies:
    """This holds every usable reply in a folder of logs, and asks the models for those that are missing."""

    def __init__(self, settings: BuildSettings, log_dir: Path) -> None:
        self.settings = settings
        self.log_dir = log_dir
        self.failures: dict[Step, str] = {}
        """This says why each step that failed in this run has no reply."""
        self.tools: dict[str, ToolUse] = {}
        """This counts each tool's calls and failures in this run."""
        self.unreadable: list[Path] = []
        self._texts: dict[str, str] = {}
        # A log's name starts with its time, so the first reply to a request is the one that stays.
        for path in sorted(log_dir.glob("*.eval")):
            try:
                self._keep(_samples(path))
            except (BadZipFile, KeyError, ValueError):
                self.unreadable.append(path)

    def __call__(self, step: Step) -> str | None:
        return self._texts.get(self.settings.key(step))

    def ask(self, kind: Kind, steps: Sequence[Step]) -> None:
        """Run steps of one kind as one eval."""
        settings = self.settings
        has_tools = kind in WITH_TOOLS
        task = Task(
            name=f"build_{kind}",
            dataset=list(map(self._sample, steps)),
            setup=settings.tools.setup() if has_tools else None,
            solver=build_step(kind, settings.max_steps, settings.tools.web),
            sandbox=settings.tools.sandbox_spec() if has_tools else None,
            config=GenerateConfig(max_retries=MAX_RETRIES),
            token_limit=settings.token_limit,
            time_limit=settings.time_limit,
            fail_on_error=False,
        )
        logs = eval(
            task,
            model=settings.models[ROLES[kind]],
            model_roles={str(role): name for role, name in settings.models.items()},
            max_samples=settings.max_samples,
            log_dir=str(self.log_dir),
            log_format="eval",
            # Each reply reaches the disk at once, so that even a killed run keeps it.
            log_buffer=1,
        )
        if not logs or logs[0].status == "cancelled":
            raise KeyboardInterrupt
        (log,) = logs
        samples = _samples(Path(log.location))
        self._keep(samples)
        self.tools = added_up([self.tools, *(read_tool_use(Store(sample.store)) for sample in samples)])
        causes = {sample.id: _cause(sample) for sample in samples}
        for step in steps:
            if self(step) is None:
                self.failures[step] = (
                    log.error.message if log.error else causes.get(step.topic.id, "it was not run")
                )

    def _sample(self, step: Step) -> Sample:
        metadata = {
            "key": self.settings.key(step),
            "topic": step.topic.model_dump(),
            "header": list(step.header),
        }
        # The search tool takes its language from the metadata.
        return Sample(step.request, id=step.topic.id, metadata=metadata | {"language": step.topic.language})

    def _keep(self, samples: Sequence[EvalSample]) -> None:
        for sample in samples:
            if REPLY in sample.store:
                self._texts.setdefault(sample.metadata["key"], sample.store[REPLY])


def _samples(path: Path) -> list[EvalSample]:
    return read_eval_log(path, exclude_fields={"messages", "events", "attachments"}).samples or []


def _cause(sample: EvalSample) -> str:
    if sample.limit:
        return f"it reached the {sample.limit.type} limit"
    return sample.error.message if sample.error else "it gave no reply"


def _require_model(role: Role, name: str) -> None:
    try:
        get_model(name, memoize=False)
    except Exception as error:  # Inspect's error for a missing key is not a public class.
        cause = re.sub(r"\[/?(bold|blue)\]|^ERROR: ", "", str(error)).replace("\n\n", "\n")
        raise InputError(f"The {role} {name} cannot be used: {cause}") from None
