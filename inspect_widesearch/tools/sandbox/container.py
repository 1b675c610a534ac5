"""Asks the Docker engine about the current trial's container."""

import json
import time
from typing import Any

from inspect_ai.util import ExecResult, sandbox, store, subprocess

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError

_CONTAINER = "widesearch:container"
_ENGINE_SECONDS = 60


async def container_name() -> str | None:
    """Return the name of the trial's Docker container, or None in any other kind of sandbox.

    The name is kept in the sample's store, because Inspect cannot name a container that has stopped.
    """
    if _CONTAINER not in store():
        try:
            connection = await sandbox().connection()
        except NotImplementedError:
            return None
        except ConnectionError as error:
            raise ToolServiceError(f"The sandbox is gone: {error}") from None
        store().set(_CONTAINER, connection.container if connection.type == "docker" else None)
    name: str | None = store().get(_CONTAINER)
    return name


async def docker(*arguments: str, input: str | None = None) -> ExecResult[str]:
    try:
        return await subprocess(["docker", *arguments], input=input, timeout=_ENGINE_SECONDS)
    except TimeoutError:
        raise ToolServiceError(f"The Docker engine did not answer in {_ENGINE_SECONDS} seconds.") from None


async def ask_engine(*arguments: str) -> str:
    """Return a docker command's output. Use it for commands that fail only if the sandbox is gone."""
    result = await docker(*arguments)
    if not result.success:
        raise ToolServiceError(f"The sandbox is gone: {result.stderr.strip()}")
    return result.stdout


async def inspect_container(name: str) -> dict[str, Any]:
    details: dict[str, Any] = json.loads(await ask_engine("container", "inspect", name))[0]
    return details


async def require_running(name: str) -> None:
    """Raise an error unless the container is running.

    If the agent stopped it from inside, the error is FailedCallError and the trial is still scored. For any
    other cause it is ToolServiceError, which leaves the trial unscored.
    """
    details = await inspect_container(name)
    if details["State"]["Running"] and not details["State"]["Paused"]:
        return
    # The engine records these events for `docker stop`, `kill` and `pause`, but not for a signal inside.
    period = ("--since", details["State"]["StartedAt"], "--until", str(time.time()))
    filters = (f"--filter=container={name}", "--filter=event=kill", "--filter=event=pause")
    if await ask_engine("events", *period, *filters):
        raise ToolServiceError("The sandbox is gone: its container was stopped from outside.")
    # A restart of the engine stops every container and erases the events. It also replaces the bridge
    # network, which is how we detect it.
    for network in details["NetworkSettings"]["Networks"].values():
        if not (await docker("network", "inspect", network["NetworkID"])).success:
            raise ToolServiceError("The sandbox is gone: the Docker engine was restarted.")
    raise FailedCallError(
        "A command of yours stopped the sandbox, and nothing can run in it any more.", "sandbox_killed"
    )
