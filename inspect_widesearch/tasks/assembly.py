"""Checks a task's options and puts its parts together. Every benchmark is built here."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from inspect_ai import Epochs, Task
from inspect_ai.log import EvalSpec
from inspect_ai.model import GenerateConfig

from inspect_widesearch import agents, scoring, tools
from inspect_widesearch._inspect.running import run_being_retried
from inspect_widesearch._inspect.self_check import require_working_inspect
from inspect_widesearch._util.options import Options, takes
from inspect_widesearch._util.preflight import Preflight, preflight
from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.tasks.selection import Selection, pilot_of, problem_of
from inspect_widesearch.tasks.supervision import START_AFRESH, VERSION_KEY, Supervisor
from inspect_widesearch.tools.sandbox import require_same_sandbox
from inspect_widesearch.tools.toolbox import NO_SANDBOX

TaskFunction = Callable[..., Task]

VERSION = 4
"""The tasks' version, which rises when scores stop comparing with earlier ones. eval.yaml repeats it."""


def task_options(
    benchmark_id: str, *own: type[Options], **defaults: Any
) -> Callable[[TaskFunction], TaskFunction]:
    """Give a task function its own options and the shared ones, with the benchmark's defaults."""
    benchmark = BENCHMARKS[benchmark_id]
    usual = {
        "data": benchmark.default_data,
        "rules": benchmark.rules,
        "prompts": benchmark.prompts,
        "max_steps": benchmark.max_steps,
    }
    shared = (scoring.ScorerOptions, agents.AgentOptions, tools.ToolOptions)
    return takes(Selection, *own, *shared, **usual | defaults)


def assemble(benchmark_id: str, filters: type[Options], options: Mapping[str, Any]) -> Task:
    """Build a benchmark's task from its options, or raise one InputError that lists all that is wrong."""
    _require_same_version(run_being_retried())
    benchmark = BENCHMARKS[benchmark_id]
    selection = Selection.among(options)
    grading = scoring.ScorerOptions.among(options)
    agent = agents.AgentOptions.among(options)
    toolset = tools.ToolOptions.among(options)
    has_tools = agent.has_tools
    found = Preflight()
    judged = found.check(partial(scoring.uses_judge, grading.rules, grading.semantic))
    dataset = found.check(partial(selection.samples, benchmark.id, filters.among(options), grading.errata))
    problems = {sample.id: problem_of(sample) for sample in dataset or ()}
    # Even under rules that can use a judge, these tasks may need none, as the generated ones do not.
    if judged and not grading.semantic and (dataset or benchmark.generators):
        judged = any(map(RULES[grading.rules].needs_judge_for, problems.values()))
    checks: list[Callable[[], object]] = [
        partial(_require_gradable, grading.rules, problems.values()),
        *selection.checks(),
        *grading.checks(),
        *agent.checks(),
        partial(_require_sandbox_for_answer, agent, toolset),
        partial(_require_countable_calls, agent, toolset),
        *(toolset.checks() if has_tools else [partial(_require_no_tools, agent, toolset)]),
    ]
    for check in checks:
        found.check(check)
    # The user's program may still name the grader, so a missing one alone is reported when the run starts.
    if judged and found.missing:
        found.check(scoring.require_grader)
    found.finish()
    assert dataset is not None
    metadata: dict[str, Any] = {VERSION_KEY: VERSION}
    if selection.pilot:
        metadata["pilot"] = {"tasks": len(dataset), "epochs": benchmark.epochs}
        dataset = pilot_of(dataset, selection.pilot)
    web = toolset.web_identity()
    for sample in dataset:
        sample.metadata = {**(sample.metadata or {}), VERSION_KEY: VERSION}
        if web:
            # This goes on the sample, where the scorer finds it even if the trial's setup fails.
            sample.metadata["web"] = web

    def on_start(run: EvalSpec) -> None:
        """Make the checks that need the run's models, scorers and sandbox, which the user may have set."""
        uses_our_scorer = any(scorer.name.endswith("table_scorer") for scorer in run.scorers or ())
        checks: list[Callable[[], None]] = [require_working_inspect]
        if judged and uses_our_scorer:
            checks += [scoring.require_grader]
        if toolset.search == "native":
            checks += [
                partial(tools.require_native_search, name, has_tools) for name in _searchers(run, agent)
            ]
        if has_tools:
            checks += [partial(require_same_sandbox, run.sandbox, toolset.sandbox_spec())]
        preflight(*checks)

    return Task(
        dataset=dataset,
        setup=agent.setup(grading.prompts, toolset.setup() if has_tools else None),
        solver=agent.solver(
            grading.prompts, toolset.search == "native", toolset.search_locale, toolset.block_leaks
        ),
        sandbox=toolset.sandbox_spec() if has_tools else None,
        scorer=[scoring.table_scorer(**vars(grading)), scoring.flag()],
        epochs=Epochs(benchmark.epochs, scoring.over_trials()),
        headline_metric=scoring.headline(grading.rules, benchmark),
        config=GenerateConfig(max_retries=scoring.MAX_RETRIES),
        # Our agents stop by themselves. This holds any other solver to the same number of steps.
        turn_limit=agent.max_steps,
        # Without a limit, `--solver basic_agent` would stop at its default of 50 messages, or 24 steps.
        message_limit=1_000_000,
        # This lets the scorer see a trial that ended in an error, and count it as unscored.
        score_on_error=True,
        fail_on_error=0.9,
        early_stopping=Supervisor(on_start),
        viewer=scoring.viewer(grading.rules, grading.semantic),
        version=VERSION,
        metadata={
            "problems": [sample.id for sample in dataset],
            "scopes": benchmark.tasks_by_scope([problems[sample.id] for sample in dataset]),
            **metadata,
        },
    )


def _require_same_version(retried: EvalSpec | None) -> None:
    """Refuse to retry a log that another version of the tasks made.

    `inspect eval-set` needs no such check, because it treats each version as a different task.
    """
    if retried is None:
        return
    version = retried.task_version
    if not retried.task.startswith("inspect_widesearch/"):
        # A task of the user's that is built on ours may have a version of its own.
        version = (retried.metadata or {}).get(VERSION_KEY, version)
    if version != VERSION:
        raise InputError(
            f"This log was made by version {version} of {retried.task}, and version {VERSION} is installed. "
            f"{START_AFRESH}"
        )


def _searchers(run: EvalSpec, agent: agents.AgentOptions) -> list[str]:
    """Return the names of the models that are offered the search tool."""
    if agent.agent != "multi":
        return [run.model]
    role = (run.model_roles or {}).get("sub_agent", [])
    sub_agents = role if isinstance(role, list) else [role]
    return [run.model, *(config.model for config in sub_agents)]


def _require_gradable(rules: str, problems: Iterable[Problem]) -> None:
    # An unknown rule set is reported by another check.
    if rules in RULES:
        for problem in problems:
            RULES[rules].require(problem, None)


def _require_sandbox_for_answer(agent: agents.AgentOptions, toolset: tools.ToolOptions) -> None:
    if agent.answer_file and (not agent.has_tools or toolset.sandbox == NO_SANDBOX):
        raise InputError("`answer_file` is read from the sandbox, and this run has none. Set sandbox=docker.")


def _require_countable_calls(agent: agents.AgentOptions, toolset: tools.ToolOptions) -> None:
    if not isinstance(agent.max_calls, int):
        return
    if not agent.has_tools:
        raise InputError(f"The {agent.agent} agent calls none of the task's tools. Drop `max_calls`.")
    if toolset.search == "native":
        raise InputError(
            "`max_calls` cannot limit a native search, which runs at the model's provider. Drop one of them, "
            "or choose another search provider."
        )


def _require_no_tools(agent: agents.AgentOptions, toolset: tools.ToolOptions) -> None:
    # A hosted agent's own search runs at its provider, within its one reply.
    searches_at_provider = agent.agent == "hosted" and toolset.search == "native"
    if (toolset.search and not searches_at_provider) or toolset.mcp or toolset.web:
        raise InputError(
            f"The {agent.agent} agent has no tools. Drop `search`, `mcp` and `web`, or choose another agent."
        )
