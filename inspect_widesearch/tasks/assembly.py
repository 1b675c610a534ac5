"""Checks a task's options and puts its parts together. Every benchmark is built here."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from inspect_ai import Epochs, Task
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import GenerateConfig

from inspect_widesearch import agents, scoring, tools
from inspect_widesearch._util.options import Options, takes
from inspect_widesearch._util.preflight import Preflight, on_command_line, preflight
from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES
from inspect_widesearch.tasks.selection import Selection, pilot_of, problem_of
from inspect_widesearch.tasks.supervision import Supervisor

TaskFunction = Callable[..., Task]

VERSION = 3
"""Rises when scores stop comparing with earlier ones. eval.yaml repeats it."""


def task_options(benchmark_id: str, filters: type[Options]) -> Callable[[TaskFunction], TaskFunction]:
    """Give a task function its filters and the shared options, with the benchmark's defaults."""
    benchmark = BENCHMARKS[benchmark_id]
    return takes(
        *(Selection, filters, scoring.ScorerOptions, agents.AgentOptions, tools.ToolOptions),
        data=benchmark.default_hub,
        rules=benchmark.rules,
        prompts=benchmark.prompts,
        max_steps=benchmark.max_steps,
    )


def assemble(benchmark_id: str, filters: type[Options], options: Mapping[str, Any]) -> Task:
    """Raises one InputError that lists everything that is missing."""
    benchmark, selection = BENCHMARKS[benchmark_id], Selection.among(options)
    grading, agent = scoring.ScorerOptions.among(options), agents.AgentOptions.among(options)
    toolset, has_tools = tools.ToolOptions.among(options), agent.has_tools
    found = Preflight()
    judged = found.check(partial(scoring.uses_judge, grading.rules, grading.semantic))
    dataset = found.check(partial(selection.samples, benchmark.id, filters.among(options), grading.errata))
    checks: list[Callable[[], object]] = [
        partial(_require_entities, grading.rules, dataset or ()),
        *selection.checks(),
        *grading.checks(),
        *agent.checks(),
        *(toolset.checks() if has_tools else [partial(_require_no_tools, agent, toolset)]),
    ]
    for check in checks:
        found.check(check)
    # A program may create the task first and name the grader later. Then the check waits for the run.
    if judged and (found.missing or on_command_line()):
        found.check(scoring.require_grader)
    found.finish()
    assert dataset is not None
    metadata: dict[str, Any] = {}
    if selection.pilot:
        metadata["pilot"] = {"tasks": len(dataset), "epochs": benchmark.epochs}
        dataset = pilot_of(dataset, selection.pilot)
    if web := toolset.web_identity():
        # On the sample, where the scorer finds it even if the trial's setup fails.
        for sample in dataset:
            sample.metadata = {**(sample.metadata or {}), "web": web}

    def on_start(run: EvalSpec) -> None:
        ours = any(scorer.name.endswith("table_scorer") for scorer in run.scorers or ())
        checks: list[Callable[[], None]] = [scoring.require_grader] if judged and ours else []
        if toolset.search == "native":
            checks += [partial(tools.require_native_search, name) for name in _searchers(run, agent)]
        if has_tools:
            checks += [partial(_require_same_sandbox, run, toolset), partial(agents.equip_agent, run)]
        preflight(*checks)

    return Task(
        dataset=dataset,
        setup=agent.setup(grading.prompts, toolset.setup() if has_tools else None),
        solver=agent.solver(grading.prompts, native_search=toolset.search == "native"),
        sandbox=toolset.sandbox_spec() if has_tools else None,
        scorer=scoring.table_scorer(**vars(grading)),
        epochs=Epochs(benchmark.epochs, scoring.over_trials()),
        headline_metric=scoring.headline(grading.rules, benchmark),
        config=GenerateConfig(max_retries=scoring.MAX_RETRIES),
        # Our agents stop by themselves. This holds any other solver to the same number of steps.
        turn_limit=agent.max_steps,
        # Without one, basic_agent as --solver would stop at 50 messages, which is 24 steps.
        message_limit=1_000_000,
        # The scorer then sees an errored trial, and counts it as unscored.
        score_on_error=True,
        fail_on_error=0.9,
        early_stopping=Supervisor(on_start),
        viewer=scoring.viewer(grading.rules, grading.semantic),
        version=VERSION,
        metadata={"problems": [sample.id for sample in dataset], **metadata},
    )


def _searchers(run: EvalSpec, agent: agents.AgentOptions) -> list[str]:
    """The models that are offered the search tool."""
    role = (run.model_roles or {}).get("sub_agent", []) if agent.agent == "multi" else []
    return [run.model, *(config.model for config in (role if isinstance(role, list) else [role]))]


def _require_entities(rules: str, dataset: Iterable[Sample]) -> None:
    if rules in RULES and RULES[rules].needs_entity and not all(problem_of(s).entity for s in dataset):
        raise InputError(
            f"The {rules} rules check each task's hidden entity, and this dataset names none. "
            "Choose other rules, or DeepWideSearch's data."
        )


def _require_no_tools(agent: agents.AgentOptions, toolset: tools.ToolOptions) -> None:
    # A hosted agent's own search runs at its provider, within its one reply.
    ours = toolset.search and (agent.agent, toolset.search) != ("hosted", "native")
    if ours or toolset.mcp or toolset.web:
        raise InputError(
            f"The {agent.agent} agent has no tools. Drop `search`, `mcp` and `web`, or choose another agent."
        )


def _require_same_sandbox(run: EvalSpec, toolset: tools.ToolOptions) -> None:
    """The tools are set up for the task's sandbox: on the host, for one, bash is kept from the keys."""
    if run.sandbox and run.sandbox.type != toolset.sandbox and "local" in (run.sandbox.type, toolset.sandbox):
        raise InputError(
            f"Choose the sandbox with the task option, -T sandbox={run.sandbox.type}, not with --sandbox."
        )
