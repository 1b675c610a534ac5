"""Paces all of a process's requests to one service, so that together they keep to its rate limit."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.lowlevel import RunVar

AT_ONCE = 10
PAUSES = (1, 2, 4, 8, 16, 32)
"""Seconds for which everyone waits after each refusal in a row. They add up to a limit's usual minute."""
LONGEST_PAUSE = 60
FIRST_GAP, SLOWER, FASTER = 0.1, 1.5, 0.98
"""The seconds between requests after the first refusal, and their factor at a refusal and at a success."""

_pacers: RunVar[dict[str, "Pacer"]] = RunVar("search_pacers")


class RateLimitError(Exception):
    """The service refused a request for its rate. `wait` is the pause that it asked for, if any."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class NoRateLeftError(Exception):
    """The service went on refusing through all of PAUSES."""


def pacer_for(service: str) -> "Pacer":
    """One for each service and event loop."""
    if (pacers := _pacers.get(None)) is None:
        _pacers.set(pacers := {})
    return pacers.setdefault(service, Pacer())


class Pacer:
    """Finds a service's rate, which not all state: it slows down when refused, and slowly speeds up again."""

    def __init__(self) -> None:
        self._slots, self._queue = anyio.Semaphore(AT_ONCE), anyio.Lock()
        self._gap = self._next_start = 0.0
        self._slowdowns = self._refusals_in_a_row = 0
        self._outages: list[str] = []
        """The last refusal of each time that all PAUSES ran out. A new one fails every waiting request."""

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for the time to send one request. The body raises RateLimitError if that is refused."""
        outages = len(self._outages)
        async with self._slots:
            async with self._queue:
                # A refusal that arrives during the sleep moves the start further off.
                while len(self._outages) == outages and (wait := self._next_start - anyio.current_time()) > 0:
                    await anyio.sleep(wait)
                if len(self._outages) > outages:
                    raise NoRateLeftError(self._outages[-1])
                self._next_start = anyio.current_time() + self._gap
            slowdowns = self._slowdowns
            try:
                yield
            except RateLimitError as refusal:
                # Requests that were under way together slow the pace once, however many are refused.
                if slowdowns == self._slowdowns:
                    self._slow_down(refusal)
                if len(self._outages) > outages:
                    raise NoRateLeftError(self._outages[-1]) from None
                raise
            self._gap *= FASTER
            self._refusals_in_a_row = 0

    def _slow_down(self, refusal: RateLimitError) -> None:
        self._slowdowns += 1
        if self._refusals_in_a_row == len(PAUSES):
            self._refusals_in_a_row = 0
            self._outages.append(f"{refusal}, in {len(PAUSES) + 1} tries.")
            return
        if not self._refusals_in_a_row:
            self._gap = max(self._gap * SLOWER, FIRST_GAP)
        pause = PAUSES[self._refusals_in_a_row] if refusal.wait is None else min(refusal.wait, LONGEST_PAUSE)
        # A service may ask for no wait, by rounding down, and then all the tries would be spent at once.
        self._next_start = anyio.current_time() + max(pause or PAUSES[self._refusals_in_a_row], self._gap)
        self._refusals_in_a_row += 1
