"""Asks a search service. Tells a passing fault from a lasting one, and both from a query without hits."""

import importlib.util
import math
import os
import random
import re
from dataclasses import dataclass
from functools import cache, partial

import anyio
import httpx
from inspect_ai.model import get_model, model_roles
from inspect_ai.tool import ToolError
from inspect_ai.util import concurrency

from inspect_widesearch._util.credentials import describe, hide_secrets, keep_secret
from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.tools.search.hits import USUAL_COUNT, Hit, Search
from inspect_widesearch.tools.search.providers import PROVIDERS, Json, Provider

AT_ONCE, SECONDS = 10, 30
PAUSES = (1, 2, 4, 8, 16, 32)
"""Seconds between tries. A rate limit, often by the minute, gets them all; another fault the first four."""
CONTROL_QUERY = "weather forecast"
"""Any service that works takes this, and has hits for it."""

_USED_UP = re.compile(r"quota_limited|usage_limit_exceeded|per day|daily.?limit", re.I)

_trust = cache(httpx.create_ssl_context)


class _Passing(Exception):
    """A fault that may be gone on the next try."""

    def __init__(self, message: str, rate_limit: bool = False, wait: str = "") -> None:
        super().__init__(message)
        self.tries = len(PAUSES) if rate_limit else 4
        self.wait = min(int(wait), 60) if wait.isdecimal() else None


class _Refused(Exception):
    """A status such as 400, 403 or 422, which may be about the query or about the account."""


def require_provider(name: str) -> None:
    provider, variable = PROVIDERS[name], _address_variable(name)
    if provider.library:
        if not importlib.util.find_spec(name):
            raise InputError(f"search={name} needs its package: pip install 'inspect-widesearch[{name}]'.")
        return
    needed = provider.keys if provider.address else (*provider.keys, variable)
    if absent := [each for each in needed if not _setting(each)]:
        raise InputError(f"search={name} needs {' and '.join(absent)}. Set it in the environment or in .env.")
    for key in provider.keys:
        if not re.fullmatch("[!-~]+", _setting(key)):
            raise InputError(f"{key} holds a space or a character that no key has. Copy it again.")
    if not re.match(r"https?://[^/\s]\S*$", _setting(variable) or provider.address):
        raise InputError(f"{variable} must be an address that starts with http:// or https://.")


def live_search(name: str) -> Search:
    provider, variable = PROVIDERS[name], _address_variable(name)
    keys = tuple(map(_setting, provider.keys))
    # Inspect reads GOOGLE_BASE_URL as the address of Gemini, where a search key does not belong.
    models = [get_model(), *model_roles().values()] if variable == "GOOGLE_BASE_URL" else []
    taken = any(
        "google" in str(model).partition("/")[0]
        for role in models
        for model in (role if isinstance(role, list) else [role])
    )
    base = httpx.URL((not taken and _setting(variable)) or provider.address)
    keep_secret([*keys, base.password])
    return _Service(name, provider, base.copy_with(path=_joined(base.path, provider.path)), keys).search


def _setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _address_variable(name: str) -> str:
    return (
        "GOOGLE_CSE_BASE_URL"
        if name == "google" and _setting("GOOGLE_CSE_BASE_URL")
        else f"{name.upper()}_BASE_URL"
    )


def _joined(base: str, path: str) -> str:
    """A base may end with the start of the path: /brave/res/v1 and /res/v1/web/search share two steps."""
    base = base.rstrip("/")
    shared = max(n for n in range(len(path) + 1) if base.endswith(path[:n]) and path[n : n + 1] in ("", "/"))
    return base + path[shared:]


@dataclass(frozen=True)
class _Service:
    name: str
    provider: Provider
    url: httpx.URL
    keys: tuple[str, ...]

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        paging, most, depth = self.provider.paging, self.provider.most, self.provider.depth
        first, hits = (page - 1) * count, []
        if paging == "by_count":
            # Twenty hits take two requests where a reply holds ten.
            size = min(count, most)
            for number in range(first // size, min(math.ceil((first + count) / size), depth)):
                hits += (found := await self._patiently(query, size, number + 1))[:size]
                if not found:
                    break
            return hits[first % size :][:count]
        if paging == "none":
            hits = await self._patiently(query, min(first + count, most), 1) if first < most else []
            return hits[first : first + count]
        # A page of the service's with 23 hits makes three of ours: 10, 10 and 3.
        pages: list[list[Hit]] = []
        seen: set[str] = set()
        for number in range(1, depth + 1):
            hits = [hit for hit in await self._patiently(query, count, number) if hit.address not in seen]
            seen.update(hit.address for hit in hits)
            pages += [hits[first : first + count] for first in range(0, len(hits), count)]
            if not hits or len(pages) >= page:
                break
        return pages[page - 1] if len(pages) >= page else []

    async def _patiently(self, query: str, count: int, page: int) -> list[Hit]:
        # A call keeps its place while it waits, which slows the whole run down to the service's rate.
        async with concurrency(f"{self.name}_search", AT_ONCE):
            tries = 0
            while True:
                try:
                    return await self._once(query, count, page)
                except _Passing as fault:
                    if tries >= fault.tries:
                        raise self._down(f"{fault}, in {tries + 1} tries.") from None
                    pause = PAUSES[tries] * random.uniform(1, 1.25)
                    await anyio.sleep(pause if fault.wait is None else fault.wait)
                    tries += 1

    async def _once(self, query: str, count: int, page: int) -> list[Hit]:
        try:
            return await self._hits(query, count, page)
        except _Refused as refusal:
            # The status does not tell: Serper's used-up account and Google's wrong engine id both give 400.
            try:
                await self._ask(CONTROL_QUERY, USUAL_COUNT, 1)
            except _Refused as again:
                raise self._shut_out(str(again)) from None
            raise ToolError(
                f"The search service rejected this query. Try a shorter, plainer one. It said: {refusal}"
            ) from None

    async def _hits(self, query: str, count: int, page: int) -> list[Hit]:
        hits, ailing = await self._ask(query, count, page)
        if hits or not ailing:
            return hits
        # No hits, and some engines failed. An engine that is always out of order should not cost the trial.
        found, always = await self._ask(CONTROL_QUERY, USUAL_COUNT, 1)
        if found:
            hits, ailing = await self._ask(query, count, page)
        if hits or (found and (ailing <= always or self.provider.library)):
            return hits
        raise _Passing(f"its engines failed ({', '.join(sorted(ailing))[:300]})")

    async def _ask(self, query: str, count: int, page: int) -> tuple[list[Hit], set[str]]:
        provider, request = self.provider, self.provider.request(query, count, page, *self.keys)
        try:
            if provider.library:
                reply = await anyio.to_thread.run_sync(
                    partial(provider.library, **request), abandon_on_cancel=True
                )
            else:
                reply = await self._send(request, query)
            return provider.hits(reply), provider.ailing(reply)
        except (httpx.RequestError, TimeoutError) as error:
            raise _Passing(f"no answer ({describe(error)})") from None
        except httpx.InvalidURL:
            raise ToolError("The search service rejected this query: it is too long.") from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise _Passing(f"its reply holds no list of hits ({describe(error)})") from None

    async def _send(self, request: Json, query: str) -> Json:
        url = self.url.copy_merge_params(request.pop("params", {}))
        with anyio.fail_after(SECONDS):
            async with httpx.AsyncClient(verify=_trust(), timeout=None) as client:
                response = await client.request("POST" if "json" in request else "GET", url, **request)
        if response.is_success:
            return dict(response.json())
        status, said = response.status_code, " ".join(hide_secrets(response.text).split())
        fault = f"HTTP {status} {said[:300]}".strip()
        if status not in (408, 429) and status < 500:
            raise self._shut_out(fault) if status in (401, 402) else _Refused(fault)
        # A reply may repeat the query, and one about "visitors per day" says nothing of the account.
        if _USED_UP.search(said) and not _USED_UP.search(query):
            raise self._shut_out(fault)
        raise _Passing(fault, status == 429, response.headers.get("retry-after", ""))

    def _shut_out(self, fault: str) -> ToolServiceError:
        check = ", ".join([*self.provider.keys, "the account"])
        hint = self.provider.hint or f"Check {check} and any {_address_variable(self.name)}."
        return self._down(f"{fault}. {hint}")

    def _down(self, why: str) -> ToolServiceError:
        return ToolServiceError(f"The {self.name} search failed: {why}")
