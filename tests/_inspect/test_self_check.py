"""Each internal of Inspect that a score or a key depends on is broken here, and the run must be refused."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager
from importlib import import_module

import pytest
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import Model, ModelConfig
from inspect_ai.model._model import model_usage
from inspect_ai.solver import Plan, generate
from inspect_ai.util._concurrency import concurrency_status_display

from inspect_widesearch import InputError, closed_book, model_judge
from inspect_widesearch._inspect import probing
from inspect_widesearch._inspect.self_check import PROBES, require_working_inspect
from inspect_widesearch.agents.custom import check_inspect
from inspect_widesearch.regrade.grader import load_grader
from support.model_server import GRADER, model_server
from support.models import call, grader, say, script
from support.runs import RIGHT, figures, rivers, run, whole_text
from support.shared import ROOT

FIX = f"pip install inspect-ai=={probing.LAST_TESTED}"


@pytest.fixture(autouse=True)
def not_yet_checked():
    probing.outcome_of.cache_clear()
    yield
    probing.outcome_of.cache_clear()


def providers_are_called_through_their_class(patch):
    """Inspect then passes by the wrappers that we put on a provider."""
    original = Model._generate

    async def changed(self, *args, **kwargs):
        vars(self.api).pop("generate", None)
        return await original(self, *args, **kwargs)

    patch.setattr(Model, "_generate", changed)


def errors_are_recorded_before_we_see_them(patch):
    create = import_module("inspect_ai.model").ModelCall.create

    def changed(request, response, *args, **kwargs):
        return create(request | {"seen": str(response)}, response, *args, **kwargs)

    patch.setattr("inspect_ai.model.ModelCall.create", changed)


def generate_is_bound_when_a_model_is_made(patch):
    init = Model.__init__

    def changed(self, *args, **kwargs):
        init(self, *args, **kwargs)
        self.generate = self.generate

    patch.setattr(Model, "__init__", changed)


def basic_agent_sends_a_copy_of_the_messages(patch):
    module = import_module("inspect_ai.solver._basic_agent")
    get_model = module.get_model

    class Copying:
        async def generate(self, input, **kwargs):
            return await get_model().generate(list(input), **kwargs)

    patch.setattr(module, "get_model", Copying)


def settings_are_resolved_without_the_runs(patch):
    patch.setattr(Model, "_resolve_config", lambda self, config: self.config.merge(config or {}))


def a_cancelled_call_is_worded_otherwise(patch):
    event = import_module("inspect_ai.event").ModelEvent
    set_field = event.__setattr__

    def changed(self, name, value):
        set_field(self, name, "Stopped." if name == "error" and value else value)

    patch.setattr(event, "__setattr__", changed)


def the_parser_of_calls_is_renamed(patch):
    parse = import_module("inspect_ai.model._call_tools").parse_tool_call
    patch.setattr(parse, "__code__", parse.__code__.replace(co_name="read_tool_call"))


def canonical_arguments_are_removed(patch):
    patch.setitem(sys.modules, "inspect_ai.tool._tool_canonical", None)


def canonical_arguments_are_ignored(patch):
    patch.setattr("inspect_ai.model._call_tools.tool_canonical_arguments", lambda tool: None)


def span_type_is_renamed(patch, module_name, old):
    module = import_module(module_name)
    span = module.span

    @asynccontextmanager
    async def changed(name, *, type=None, **kwargs):
        async with span(name, type="other" if (type or name) == old else type, **kwargs):
            yield

    patch.setattr(module, "span", changed)


def tool_spans_are_renamed(patch):
    span_type_is_renamed(patch, "inspect_ai.model._call_tools", "tool")


def plans_are_removed(patch):
    patch.delattr("inspect_ai.solver.Plan")


def a_plan_counts_its_steps_from_one(patch):
    async def __call__(self, state, generate):
        for index, step in enumerate(self.steps, 1):  # noqa: B007
            await step(state, generate)
        return state

    patch.setattr(Plan, "__call__", __call__)


def a_plan_renames_its_variable(patch):
    code = Plan.__call__.__code__
    names = tuple("place" if name == "index" else name for name in code.co_varnames)
    patch.setattr(Plan.__call__, "__code__", code.replace(co_varnames=names))


CHANGES = [
    (providers_are_called_through_their_class, "keep API keys out of logs"),
    (providers_are_called_through_their_class, "a reply that broke off"),
    (errors_are_recorded_before_we_see_them, "keep API keys out of logs"),
    (generate_is_bound_when_a_model_is_made, "apply its rules"),
    (basic_agent_sends_a_copy_of_the_messages, "give basic_agent its replies"),
    (settings_are_resolved_without_the_runs, "output limit"),
    (a_cancelled_call_is_worded_otherwise, "tell a time limit"),
    (the_parser_of_calls_is_renamed, "unreadable tool call"),
    (canonical_arguments_are_removed, "optional arguments"),
    (canonical_arguments_are_ignored, "optional arguments"),
    (tool_spans_are_renamed, "a sub-agent's replies"),
    (plans_are_removed, "find the solver"),
    (a_plan_counts_its_steps_from_one, "find the solver"),
    (a_plan_renames_its_variable, "find the solver"),
]


@pytest.mark.parametrize(("change", "lost"), CHANGES)
def test_a_changed_internal_is_named_with_the_release_to_install(monkeypatch, change, lost):
    change(monkeypatch)
    with pytest.raises(InputError) as raised:
        require_working_inspect()
    assert lost in str(raised.value) and FIX in str(raised.value)


def test_the_check_passes_once_and_leaves_no_trace_in_the_run(tmp_path):
    usage_outside_runs = dict(model_usage())
    log = run(rivers(tmp_path, 2), script(call("submit", answer=RIGHT)))
    assert figures(log)["all/success_rate/avg"] == 1
    assert probing.outcome_of.cache_info().misses == len(PROBES)
    assert list(log.stats.model_usage) == ["mockllm/scripted"] and model_usage() == usage_outside_runs
    assert "self-check" not in whole_text(log) + str(concurrency_status_display())


def test_a_run_is_refused_before_its_first_trial(data, monkeypatch):
    canonical_arguments_are_ignored(monkeypatch)
    log = run(data, script(say(RIGHT)))
    assert FIX in log.error.message and not log.samples


def test_our_agent_is_refused_in_another_task_too(monkeypatch):
    providers_are_called_through_their_class(monkeypatch)
    (log,) = eval(Task([Sample("?")], solver=closed_book()), script(say(RIGHT)))
    assert FIX in log.error.message and not log.stats.model_usage


def test_the_setups_first_step_lets_a_trial_through_only_if_the_probes_pass(monkeypatch):
    def run_after_the_check():
        task = Task([Sample("?")], setup=check_inspect(), solver=generate())
        return eval(task, script(say(RIGHT)))[0]

    assert run_after_the_check().samples[0].output.completion == RIGHT
    probing.outcome_of.cache_clear()
    canonical_arguments_are_ignored(monkeypatch)
    refused = run_after_the_check()
    assert FIX in refused.error.message and not refused.stats.model_usage


def test_a_run_whose_trials_have_no_solving_span_stops_before_any_request(tmp_path, monkeypatch):
    span_type_is_renamed(monkeypatch, "inspect_ai._eval.task.run", "solvers")
    log = run(rivers(tmp_path, 6), script(say(RIGHT)), max_samples=1)
    assert FIX in log.error.message and not log.stats.model_usage and len(log.samples) < 6


def test_a_run_whose_trials_have_no_scoring_span_stops_after_the_first(tmp_path, monkeypatch):
    span_type_is_renamed(monkeypatch, "inspect_ai._eval.task.run", "scorers")
    log = run(rivers(tmp_path, 6), script(say(RIGHT)), max_samples=1, model_roles={"grader": grader()})
    assert FIX in log.error.message and len(log.samples) < 6


def test_the_judge_is_never_asked_if_its_key_could_not_be_hidden(monkeypatch):
    providers_are_called_through_their_class(monkeypatch)
    with model_server() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(InputError, match="API keys"):
            judge = model_judge(f"openai/{GRADER}", prompts="builtin")
            asyncio.run(judge.match([("Port Verrin", "Verrin harbour")], "The same place."))
        with pytest.raises(InputError, match="API keys"):
            load_grader(ModelConfig(model=f"openai/{GRADER}"))
    assert not server.requests[GRADER]


WITHOUT_PRIVATE_NAMES = """
import builtins, importlib, pkgutil
import inspect_ai.solver

del inspect_ai.solver.Plan
real_import = builtins.__import__

def guarded(name, globals=None, locals=None, fromlist=(), level=0):
    ours = (globals or {}).get("__name__", "").startswith("inspect_widesearch")
    parts = [*name.split("."), *(fromlist or ())]
    if ours and parts[0] == "inspect_ai" and any(part.startswith("_") for part in parts):
        raise ImportError(name)
    return real_import(name, globals, locals, fromlist, level)

builtins.__import__ = guarded
from inspect_widesearch.tasks import wide_search
from inspect_widesearch._inspect import __path__ as folder, self_check
for module in pkgutil.iter_modules(folder):
    importlib.import_module(f"inspect_widesearch._inspect.{module.name}")
self_check.require_working_inspect()
"""


@pytest.mark.program
def test_with_every_private_name_gone_the_entry_point_still_imports_and_only_a_run_is_refused():
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_PRIVATE_NAMES], cwd=ROOT, capture_output=True, text=True
    )
    last_line = done.stderr.splitlines()[-1]
    assert "InputError" in last_line and FIX in last_line
