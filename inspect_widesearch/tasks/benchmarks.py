"""The benchmarks, as Inspect tasks. Each takes its own filters, and the options that all of them share."""

from dataclasses import dataclass
from typing import Any

from inspect_ai import Task, task

from inspect_widesearch._util.options import Options, option
from inspect_widesearch.agents import AgentOptions
from inspect_widesearch.catalog.synthetic_wide_search import split_data, synthetic_data
from inspect_widesearch.errors import InputError
from inspect_widesearch.tasks.assembly import assemble, task_options


@dataclass(frozen=True)
class LanguageFilter(Options):
    language: str | list[str] | None = option(None, "Only the tasks in `en` or in `zh`.")


@dataclass(frozen=True)
class TierFilter(Options):
    tier: str | list[str] | None = option(None, "Only the tasks of `easy`, `medium` or `hard`.")
    category: str | list[str] | None = option(None, "Only the tasks of these categories.")


@dataclass(frozen=True)
class KindFilter(LanguageFilter):
    kind: str | list[str] | None = option(None, "Only the `deep2wide` or the `wide2deep` tasks.")


@dataclass(frozen=True)
class SyntheticFilter(TierFilter):
    language: str | list[str] | None = option(None, "Only the tasks in `en`, `zh` or `ko`.")
    tier: str | list[str] | None = option(
        None, "Only the tasks of `easy`, `medium`, `hard` or `expert`. `starter` makes tasks of that tier."
    )


@dataclass(frozen=True)
class Generated(Options):
    seed: int = option(0, "Generates the tasks and their web. 0 is the standard set.")
    difficulty: str | list[str] | dict[str, Any] | None = option(
        None, "A tier and changes to its settings, as in `hard,rows=60`, in place of the four tiers."
    )
    split: str | None = option(
        None, "`train` or `test`: the tasks of `training_tasks`, in place of the seed's own."
    )
    count: int | None = option(None, "How many tasks of the `split` to run, by default 100.")


@task
@task_options("wide_search", LanguageFilter)
def wide_search(**options: Any) -> Task:
    """WideSearch: 200 English and Chinese requests for a table, four trials each. Needs a `grader` role."""
    return assemble("wide_search", LanguageFilter, options)


@task
@task_options("ko_wide_search", TierFilter)
def ko_wide_search(**options: Any) -> Task:
    """Ko-WideSearch: 228 Korean requests for a table, graded without a judge. Do not publish its logs."""
    return assemble("ko_wide_search", TierFilter, options)


@task
@task_options("deep_wide_search", KindFilter)
def deep_wide_search(**options: Any) -> Task:
    """DeepWideSearch: 220 requests whose subject must first be worked out. Needs a `grader` role."""
    return assemble("deep_wide_search", KindFilter, options)


@task
@task_options("synthetic_wide_search", SyntheticFilter, Generated, data=None, sandbox="none")
def synthetic_wide_search(**options: Any) -> Task:
    """216 requests for a table, on a web that is generated from a seed. Needs nothing but a model."""
    given = [f"`{name}`" for name in ("data", "web", "search") if options[name]]
    if given:
        raise InputError(f"These tasks and their web come from `seed`, so drop {' and '.join(given)}.")
    generated = _generated_data(options)
    web = generated if AgentOptions.among(options).has_tools else None
    return assemble("synthetic_wide_search", SyntheticFilter, options | {"data": generated, "web": web})


def _generated_data(options: dict[str, Any]) -> str:
    """Return the name of the generated tasks that these options ask for."""
    if options["split"] is None:
        if options["count"] is not None:
            raise InputError("`count` is the number of a split's tasks. Add `split`, or use --limit.")
        return synthetic_data(options["seed"], options["difficulty"], options["tier"])
    if not isinstance(options["tier"], str | None):
        raise InputError("A run on a split has one tier. Make a run for each.")
    difficulty = options["difficulty"] or options["tier"] or "starter"
    return split_data(options["split"], options["seed"], difficulty, options["language"], options["count"])
