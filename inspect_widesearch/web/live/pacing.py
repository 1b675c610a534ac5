"""Paces all of a process's requests to one service, so that together they keep to its rate limit."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.lowlevel import RunVar

AT_ONCE = 10
"""At most this many requests to one service are under way at a time."""
PAUSES = (1, 2, 4, 8, 16, 32)
"""All callers wait these seconds after each refusal in a row. They add up to a rate limit's usual minute."""
LONGEST_PAUSE = 60
FIRST_GAP = 0.1
"""After the first refusal, requests start this many seconds apart."""
SLOWER = 1.5
"""A new run of refusals multiplies the gap between requests by this."""
FASTER = 0.98
"""Each success multiplies the gap between requests by this."""

_pacers: RunVar[dict[str, "Pacer"]] = RunVar("search_pacers")


class RateLimitError(Exception):
    """The service refused a request for its rate. `wait` is the pause that it asked for, if any."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class NoRateLeftError(Exception):
    """The service went on refusing through all of PAUSES."""


def pacer_for(service: str) -> "Pacer":
    """Return the pacer that all of this event loop's requests to the service share."""
    pacers = _pacers.get(None)
    if pacers is None:
        pacers = {}
        _pacers.set(pacers)
    return pacers.setdefault(service, Pacer())


class Pacer:
    """Finds a service's rate limit by slowing down when refused and then slowly speeding up again."""

    def __init__(self) -> None:
        self._slots = anyio.Semaphore(AT_ONCE)
        self._queue = anyio.Lock()
        self._gap = 0.0
        self._next_start = 0.0
        self._slowdowns = 0
        self._refusals_in_a_row = 0
        self._outages: list[str] = []
        """A message is added here each time that all PAUSES run out, and every waiting request then fails."""

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until one request may be sent. If it is refused, raise RateLimitError inside the block."""
        outages = len(self._outages)
        async with self._slots:
            async with self._queue:
                # A refusal that arrives during the sleep moves the start further off.
                while len(self._outages) == outages and anyio.current_time() < self._next_start:
                    await anyio.sleep_until(self._next_start)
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
        # A wait of zero is ignored. A service may round down to it, and all the tries would be spent at once.
        pause = min(refusal.wait, LONGEST_PAUSE) if refusal.wait else PAUSES[self._refusals_in_a_row]
        self._next_start = anyio.current_time() + max(pause, self._gap)
        self._refusals_in_a_row += 1
