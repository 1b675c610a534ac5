"""Holds a trial's tools to its budget of calls, whichever agent makes them."""

from contextvars import ContextVar
from copy import copy
from functools import partial
from typing import Any

from inspect_ai.model import ContentText
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolError, ToolResult
from inspect_ai.util import Store

from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.failures import cause_of
from inspect_widesearch.web.budget import OVER_BUDGET, CallBudget, OverBudgetError
from inspect_widesearch.web.errors import is_lost_call

TASKS_OWN = "task"
"""With this value of `max_calls`, each task has the budget that it carries, if it carries one."""
NO_BUDGET = "none"

# These two are keys in a sample's store. They are set only if the trial has a budget.
MAX_CALLS = "widesearch:max_calls"
CALLS_USED = "widesearch:calls_used"

trial_budget: ContextVar[CallBudget | None] = ContextVar("widesearch_budget", default=None)
"""The running trial's budget, or None if it has none."""


def require_max_calls(name: str, value: object) -> None:
    is_number = isinstance(value, int) and not isinstance(value, bool) and value >= 1
    if not is_number and value not in (TASKS_OWN, NO_BUDGET, None):
        raise InputError(f"{name} must be a whole number of at least 1, `none` or `task`, not {value!r}.")


@solver
def call_budget(max_calls: int | str | None) -> Solver:
    """Give the trial its budget, and tell the agent. This step must come before the one that adds tools."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        limit = state.metadata.get("max_calls") if max_calls == TASKS_OWN else max_calls
        budget = CallBudget(limit) if isinstance(limit, int) else None
        trial_budget.set(budget)
        if budget:
            state.store.set(MAX_CALLS, budget.limit)
            # An agent of the user's may bring its own system prompt, but it always passes on the question.
            state.user_prompt.text += "\n\n" + budget.notice(state.metadata.get("language", "en"))
        return state

    return solve


def within_budget(plain: ToolDef, store: Store) -> ToolDef:
    """Return the same tool, made to run only while the trial's budget lasts and to say what is left."""
    budget = trial_budget.get()
    if budget is None:
        return plain

    async def execute(**kwargs: Any) -> ToolResult:
        try:
            result = await budget.run(partial(plain.tool, **kwargs), partial(_is_services_fault, plain.name))
        except OverBudgetError:
            raise ToolError(OVER_BUDGET) from None
        except ToolError as error:
            raise ToolError(error.message + budget.note()) from None
        except TimeoutError:
            raise ToolError("The call timed out." + budget.note()) from None
        finally:
            store.set(CALLS_USED, budget.used)
        return _with_note(result, budget.note())

    wrapped = copy(plain)
    wrapped.tool = execute
    return wrapped


def budget_is_spent(store: Store) -> bool:
    """Return whether the trial with this store had a budget, and used all of it."""
    return MAX_CALLS in store and store.get(CALLS_USED) == store.get(MAX_CALLS)


def _is_services_fault(tool: str, error: Exception) -> bool:
    return is_lost_call(tool, cause_of(error))


def _with_note(result: ToolResult, note: str) -> ToolResult:
    if isinstance(result, str | int | float):
        return f"{result}{note}"
    parts = result if isinstance(result, list) else [result]
    return [*parts, ContentText(text=note)]
