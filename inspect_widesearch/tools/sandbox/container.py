"""The current trial's Docker container, as the engine sees it."""

import json
import time
from typing import Any

from inspect_ai.util import ExecResult, sandbox, store, subprocess

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError

_CONTAINER = "widesearch:container"
_ENGINE_SECONDS = 60


async def container_name() -> str | None:
    """None in any other kind of sandbox. It is stored, since Inspect cannot name a container that stopped."""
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
    """The output of a docker command that fails only if the engine or the container is gone."""
    result = await docker(*arguments)
    if not result.success:
        raise ToolServiceError(f"The sandbox is gone: {result.stderr.strip()}")
    return result.stdout


async def inspect_container(name: str) -> dict[str, Any]:
    details: dict[str, Any] = json.loads(await ask_engine("container", "inspect", name))[0]
    return details


async def require_running(name: str) -> None:
    """Raises FailedCallError if the container was stopped from inside, and ToolServiceError otherwise."""
    details = await inspect_container(name)
    if details["State"]["Running"] and not details["State"]["Paused"]:
        return
    # The engine records these events for `docker stop`, `kill` and `pause`, but not for a signal inside.
    period = ("--since", details["State"]["StartedAt"], "--until", str(time.time()))
    filters = (f"--filter=container={name}", "--filter=event=kill", "--filter=event=pause")
    if await ask_engine("events", *period, *filters):
        raise ToolServiceError("The sandbox is gone: its container was stopped from outside.")
    # An engine that restarts stops every container and forgets its events. It also replaces its bridge.
    for network in details["NetworkSettings"]["Networks"].values():
        if not (await docker("network", "inspect", network["NetworkID"])).success:
            raise ToolServiceError("The sandbox is gone: the Docker engine was restarted.")
    raise FailedCallError(
        "A command of yours stopped the sandbox, and nothing can run in it any more.", "sandbox_killed"
    )
