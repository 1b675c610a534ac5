"""Runs calls concurrently, without anyio's exception groups and without adding spans to Inspect's log."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio

T = TypeVar("T")


async def together(calls: Sequence[Callable[[], Awaitable[T]]]) -> list[T]:
    """Run the calls concurrently. The first error cancels the rest and is raised as itself."""
    if len(calls) < 2:
        return [await call() for call in calls]
    results: dict[int, T] = {}
    errors: list[Exception] = []

    async def run(index: int) -> None:
        try:
            results[index] = await calls[index]()
        except Exception as error:
            errors.append(error)
            group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        for index in range(len(calls)):
            group.start_soon(run, index)
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(calls))]
