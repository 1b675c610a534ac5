"""Keeps verdicts on disk for all epochs, samples and runs. The first verdict on a question is final."""

import hashlib
import json
import logging
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from anyio.lowlevel import RunVar
from inspect_ai.util import warn_once

from inspect_widesearch._util.concurrency import together
from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.identity import Identity
from inspect_widesearch.judge.instructions import Decided, Decider, Instructions

logger = logging.getLogger(__name__)

CACHE_FORMAT = 1

# These are the questions that the model is being asked right now. Each event loop has a table of its own,
# since an event can wake only the tasks of its own loop.
_under_way: RunVar[dict[bytes, anyio.Event]] = RunVar("questions under way")


def digest(*parts: object) -> bytes:
    """Return the key of a question, which the cache holds in place of the question's text."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()


class VerdictCache:
    """A SQLite file of verdicts. If it cannot be used, the judge is asked, so no result is lost."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or cache_dir()) / f"verdicts-v{CACHE_FORMAT}.sqlite3"

    def recall(self, keys: Collection[bytes]) -> dict[bytes, Any]:
        found = {}
        with self._warning_of_errors(), self._open() as database:
            for key in keys:
                for (verdict,) in database.execute("SELECT verdict FROM verdicts WHERE key = ?", (key,)):
                    found[key] = json.loads(verdict)
        return found

    def keep(self, verdicts: Mapping[bytes, Any]) -> dict[bytes, Any]:
        """Store verdicts, and return the final ones. They differ if another run stored its own first."""
        with self._warning_of_errors(), self._open() as database:
            rows = [(key, json.dumps(verdict)) for key, verdict in verdicts.items()]
            database.executemany("INSERT OR IGNORE INTO verdicts VALUES (?, ?)", rows)
        return {**verdicts, **self.recall(verdicts)}

    def verdicts(
        self, judge: object, instructions: Instructions, items: Collection[Item]
    ) -> dict[Item, Decided]:
        """Return the stored verdicts on these items. `judge` is the name of the judge in the keys."""
        keys = _keys(judge, instructions, items)
        kept = self.recall(keys.values()) if keys else {}
        return {item: Decided(kept[key]) for item, key in keys.items() if key in kept}

    def server_of(self, judge: Identity) -> str | None:
        """Return the first server at which a judge of this name and these settings was asked."""
        return next(iter(self.recall([_server_key(judge)]).values()), None)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(
                "CREATE TABLE IF NOT EXISTS verdicts (key BLOB PRIMARY KEY, verdict TEXT NOT NULL)"
            )
            yield database

    @contextmanager
    def _warning_of_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            warn_once(
                logger,
                f"The verdict cache {self.path} cannot be used ({error}), so the judge is asked instead. "
                "Set WIDESEARCH_CACHE_DIR to a folder that you can write to.",
            )
        except (sqlite3.DatabaseError, TypeError, ValueError) as error:
            aside = self.path.with_suffix(f".corrupt-{time.time_ns()}")
            with suppress(OSError):
                self.path.rename(aside)
            logger.warning(
                f"The verdict cache was corrupt ({error}). It is now {aside}, and a new one begins."
            )


@dataclass(frozen=True)
class CachedDecider:
    """Passes on only the questions that neither the cache nor a request under way will answer."""

    inner: Decider
    identity: Identity
    cache: VerdictCache

    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        keys = _keys(str(self.identity), instructions, items)
        found: dict[Item, Decided] = {}

        async def ask(batch: list[Item]) -> None:
            fresh = dict(zip(batch, await self.inner.decide(instructions, batch), strict=True))
            server = {_server_key(self.identity): self.identity.server}
            final = self.cache.keep({keys[item]: one.verdict for item, one in fresh.items()} | server)
            for item, one in fresh.items():
                verdict = final[keys[item]]
                found[item] = one if verdict == one.verdict else Decided(verdict)

        def open_items() -> dict[Item, bytes]:
            return {item: key for item, key in keys.items() if item not in found}

        while open_items():
            found |= self.cache.verdicts(str(self.identity), instructions, open_items())
            found |= self._from_first_release(instructions, open_items())
            with _claim(open_items()) as (mine, others):
                await together([partial(ask, batch) for batch in instructions.batches(mine)])
            for request in others:
                await request.wait()
        return [found[item] for item in items]

    def _from_first_release(self, instructions: Instructions, items: Collection[Item]) -> dict[Item, Decided]:
        """Return the verdicts that the first release stored, if they belong to this judge.

        That release's keys name no server, and `openai/local` at two URLs may be two models. So the first
        judge to find one of these verdicts is stored as their owner, and a judge on another server gets none.
        """
        name = name_in_first_release(self.identity)
        if name is None:
            return {}
        found = self.cache.verdicts(name, instructions, items)
        if not found:
            return {}
        owner = digest("heir", name)
        this_judge = digest(str(self.identity)).hex()
        return found if self.cache.keep({owner: this_judge})[owner] == this_judge else {}


def name_in_first_release(judge: Identity) -> object | None:
    """Return this judge's name in the first release's keys, or None if they left out one of its settings."""
    settings = [pair.split("=", 1) for pair in judge.settings.split(",")] if judge.settings else []
    if any(name not in ("reasoning_effort", "reasoning_tokens", "effort") for name, _ in settings):
        return None
    return judge.model, [(name, int(v) if v.isdigit() else v) for name, v in settings if v != "0"]


def _server_key(judge: Identity) -> bytes:
    return digest("server", judge.model, judge.settings)


def _keys(judge: object, instructions: Instructions, items: Collection[Item]) -> dict[Item, bytes]:
    context = digest(judge, instructions.wording).hex()
    return {item: digest(context, item[0] if item[1] is None else item) for item in items}


@contextmanager
def _claim(keys: Mapping[Item, bytes]) -> Iterator[tuple[list[Item], set[anyio.Event]]]:
    """Yield the items that the caller should ask about, and the requests under way for the others."""
    under_way = _under_way.get({})
    done = anyio.Event()
    _under_way.set(under_way)
    others = {under_way[key] for key in keys.values() if key in under_way}
    mine = {item: key for item, key in keys.items() if key not in under_way}
    under_way.update(dict.fromkeys(mine.values(), done))
    try:
        yield list(mine), others
    finally:
        for key in mine.values():
            del under_way[key]
        done.set()
