"""Acts on how a trial ended, so that a fault, and only a fault, leaves the solver as an error."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from inspect_ai.log import transcript
from inspect_ai.model import Model, get_model, model_roles
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError, Store, warn_once

from inspect_widesearch._util.credentials import describe
from inspect_widesearch.agents.ending import (
    CALLS_ARRIVE,
    STOP,
    Blame,
    FaultError,
    ending_by,
    ending_of,
    models_without_parser,
    record_fault,
)
from inspect_widesearch.agents.probes import calls_arrive
from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.sandbox import container_name, require_running

logger = logging.getLogger(__name__)


@solver
def essential(step: Solver) -> Solver:
    """A step of the setup. Its InputError, as for a sandbox that cannot be fenced, stops the run."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        try:
            return await step(state, generate)
        except InputError as error:
            record_fault(state.store, Blame.SETUP, str(error))
            raise

    return solve


@asynccontextmanager
async def settling(store: Store, foreign: bool) -> AsyncIterator[None]:
    """Around an agent's whole work. `inspect eval-retry` repeats the trials that ended in an error."""
    try:
        yield
    except LimitExceededError:
        await _raise_if_unscored(store)
        raise
    except Exception as error:
        ending = ending_by(error, transcript().events, foreign, foreign and await _killed_container())
        if not ending.scored:
            # Inspect takes some of the other errors, such as an approver's, for an orderly end.
            if ending.blame is not Blame.OTHER:
                record_fault(store, ending.blame, ending.cause)
            raise
        if STOP not in store:
            store.set(STOP, str(ending.stop))
        transcript().info(f"The agent ended with an error of its own: {describe(error)}")
        warn_once(
            logger, f"An agent ended with {type(error).__name__}. Such trials are scored as they stand."
        )
    await _raise_if_unscored(store)


async def _killed_container() -> bool:
    # Inspect raises ProcessLookupError for a trial that has no sandbox.
    with suppress(ToolServiceError, ProcessLookupError):
        try:
            if name := await container_name():
                await require_running(name)
        except FailedCallError:
            return True
    return False


async def _raise_if_unscored(store: Store) -> None:
    doubtful = models_without_parser(transcript().events, store)
    for model in (get_model(), *model_roles().values()):
        if isinstance(model, Model) and str(model) in doubtful and await calls_arrive(model):
            store.set(CALLS_ARRIVE, [*store.get(CALLS_ARRIVE, []), str(model)])
    if not (ending := ending_of(transcript().events, store)).scored:
        record_fault(store, ending.blame, ending.cause)
        raise FaultError(ending.blame, ending.cause)
