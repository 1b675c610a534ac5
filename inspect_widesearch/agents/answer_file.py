"""Reads the answer of an agent that writes it to a file in its sandbox."""

import anyio
from inspect_ai.log import transcript
from inspect_ai.util import OutputLimitExceededError, Store, sandbox

from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.sandbox import container_name, require_running
from inspect_widesearch.transcript.answer import ANSWER_FILE
from inspect_widesearch.transcript.ending import Blame, FaultError, record_fault

_SECONDS = 60
_NO_FILE = (FileNotFoundError, IsADirectoryError, PermissionError, OutputLimitExceededError, FailedCallError)


async def keep_answer_file(path: str, store: Store) -> None:
    """Copy the answer file from the sandbox into the store. Call this however the agent ended.

    The read is shielded from cancellation, because a time limit ends an agent by cancelling it.
    """
    try:
        with anyio.fail_after(_SECONDS, shield=True):
            if container := await container_name():
                await require_running(container)
            content = await sandbox().read_file(path, text=False)
    except _NO_FILE as error:
        transcript().info(f"The agent left no answer in {path}, so its replies are graded: {error}")
    except Exception as error:
        cause = f"The sandbox did not hand over {path}: {error!r}"
        record_fault(store, Blame.SERVICE, cause)
        raise FaultError(Blame.SERVICE, cause) from error
    else:
        store.set(ANSWER_FILE, content.decode("utf-8-sig", "replace"))
