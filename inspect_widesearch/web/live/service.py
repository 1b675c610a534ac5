"""Asks a search service. Tells a passing fault from a lasting one, and both from a query without hits."""

import importlib.util
import math
import os
import re
from functools import cached_property, partial

import anyio
import httpx
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from inspect_widesearch._util.credentials import describe, hide_secrets, keep_address_secret, keep_secret
from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.web.errors import WebError
from inspect_widesearch.web.hits import USUAL_COUNT
from inspect_widesearch.web.interface import Hit
from inspect_widesearch.web.live.connections import certificates
from inspect_widesearch.web.live.locales import Locale
from inspect_widesearch.web.live.pacing import NoRateLeftError, RateLimitError, pacer_for
from inspect_widesearch.web.live.providers import PROVIDERS, Json
from inspect_widesearch.web.live.retry_after import retry_after

SECONDS = 30
TRIES, FIRST_PAUSE = 5, 1.0
"""For a passing fault, such as a server error. The pause doubles each time."""
RATE_LIMITED_TRIES = 30
"""For a request that is refused for its rate while others get through."""
CONTROL_QUERY = "weather forecast"
"""Any service that works takes this, and has hits for it."""

_USED_UP = re.compile(r"quota_limited|usage_limit_exceeded|per day|daily.?limit", re.I)


class _PassingError(Exception):
    """A fault that may be gone on the next try."""


class _RefusedError(Exception):
    """A status such as 400, 403 or 422, which may be about the query or about the account."""


def require_provider(name: str) -> None:
    if name not in PROVIDERS:
        raise InputError(f"search cannot be {name!r}. Choose one of: {', '.join(PROVIDERS)}.")
    provider, variable = PROVIDERS[name], _address_variable(name)
    if provider.library:
        if not importlib.util.find_spec(name):
            raise InputError(f"search={name} needs its package: pip install 'inspect-widesearch[{name}]'.")
        return
    if not _setting(needed := provider.key or variable):
        raise InputError(f"search={name} needs {needed}. Set it in the environment or in .env.")
    if not re.fullmatch("[!-~]*", _setting(provider.key)):
        raise InputError(f"{provider.key} holds a space or a character that no key has. Copy it again.")
    if not re.match(r"https?://[^/\s]\S*$", _setting(variable) or provider.address):
        raise InputError(f"{variable} must be an address that starts with http:// or https://.")


def _setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _address_variable(name: str) -> str:
    return f"{name.upper()}_BASE_URL"


def _joined(base: str, path: str) -> str:
    """A base may end with the start of the path: /brave/res/v1 and /res/v1/web/search share two steps."""
    base = base.rstrip("/")
    shared = max(n for n in range(len(path) + 1) if base.endswith(path[:n]) and path[n : n + 1] in ("", "/"))
    return base + path[shared:]


class SearchService:
    """One trial's client of a provider. All of a process's clients are paced together."""

    def __init__(self, name: str, locale: Locale | None) -> None:
        require_provider(name)
        self.name, self.provider = name, PROVIDERS[name]
        self._key, base = _setting(self.provider.key), _setting(_address_variable(name))
        address = httpx.URL(base or self.provider.address)
        self._url = address.copy_with(path=_joined(address.path, self.provider.path))
        self._locale = self.provider.locale(locale) if locale else {}
        keep_secret([self._key])
        keep_address_secret(str(address))

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            verify=certificates(), timeout=None, headers=self.provider.headers(self._key)
        )

    async def aclose(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        """The model's page of `count` hits, cut from the provider's pages, which may be of another size."""
        paging, most, depth = self.provider.paging, self.provider.most, self.provider.depth
        first, hits = (page - 1) * count, []
        if paging == "by_count":
            # Twenty hits take two requests where a reply holds ten.
            size = min(count, most)
            for number in range(first // size, min(math.ceil((first + count) / size), depth)):
                hits += (found := await self._with_retries(query, size, number + 1))[:size]
                if not found:
                    break
            return hits[first % size :][:count]
        if paging == "none":
            hits = await self._with_retries(query, min(first + count, most), 1) if first < most else []
            return hits[first : first + count]
        # A page of the service's with 23 hits makes three of ours: 10, 10 and 3.
        pages: list[list[Hit]] = []
        seen: set[str] = set()
        for number in range(1, depth + 1):
            hits = [hit for hit in await self._with_retries(query, count, number) if hit.url not in seen]
            seen.update(hit.url for hit in hits)
            pages += [hits[first : first + count] for first in range(0, len(hits), count)]
            if not hits or len(pages) >= page:
                break
        return pages[page - 1] if len(pages) >= page else []

    async def _with_retries(self, query: str, count: int, page: int) -> list[Hit]:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_PassingError),
            stop=stop_after_attempt(TRIES),
            wait=wait_exponential_jitter(FIRST_PAUSE, jitter=FIRST_PAUSE),
            reraise=True,
        )
        try:
            return await retrying(self._ask_and_explain_refusal, query, count, page)
        except _PassingError as fault:
            raise self._service_error(f"{fault}, in {TRIES} tries.") from None
        except (RateLimitError, NoRateLeftError) as fault:
            raise self._service_error(str(fault)) from None

    async def _ask_and_explain_refusal(self, query: str, count: int, page: int) -> list[Hit]:
        try:
            return await self._ask_and_confirm_no_hits(query, count, page)
        except _RefusedError as refusal:
            # The status does not tell a bad query from a used-up account: Serper gives 400 for both.
            try:
                await self._ask(CONTROL_QUERY, USUAL_COUNT, 1)
            except _RefusedError as again:
                raise self._account_error(str(again)) from None
            raise WebError(
                f"The search service rejected this query. Try a shorter, plainer one. It said: {refusal}",
                "rejected_query",
            ) from None

    async def _ask_and_confirm_no_hits(self, query: str, count: int, page: int) -> list[Hit]:
        hits, failed = await self._ask(query, count, page)
        if hits or not failed:
            return hits
        # No hits, and some of the engines behind the service failed. That still means "no hits" if those
        # engines fail for the control query too, while the others answer it. A library does not say which
        # engines failed, so there it is enough that the control query has hits.
        found, always_failing = await self._ask(CONTROL_QUERY, USUAL_COUNT, 1)
        if found:
            hits, failed = await self._ask(query, count, page)
        if hits or (found and (failed <= always_failing or self.provider.library)):
            return hits
        raise _PassingError(f"its engines failed ({', '.join(sorted(failed))[:300]})")

    async def _ask(self, query: str, count: int, page: int) -> tuple[list[Hit], set[str]]:
        """The hits, and the engines behind the service that failed."""
        # No wait here: the pacer holds back every caller.
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(RateLimitError),
            stop=stop_after_attempt(RATE_LIMITED_TRIES),
            reraise=True,
        )
        try:
            reply: Json = await retrying(self._send, query, self.provider.request(query, count, page))
            return self.provider.hits(reply), self.provider.failed_engines(reply)
        except (httpx.RequestError, TimeoutError) as error:
            raise _PassingError(f"no answer ({describe(error)})") from None
        except httpx.InvalidURL:
            raise WebError(
                "The search service rejected this query: it is too long.", "rejected_query"
            ) from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise _PassingError(f"its reply holds no list of hits ({describe(error)})") from None

    async def _send(self, query: str, request: Json) -> Json:
        request = request | self._locale
        async with pacer_for(f"{self.name} {self._url}").turn():
            if library := self.provider.library:
                return await anyio.to_thread.run_sync(partial(library, **request), abandon_on_cancel=True)
            with anyio.fail_after(SECONDS):
                if self.provider.method == "GET":
                    response = await self._client.get(self._url.copy_merge_params(request))
                else:
                    response = await self._client.post(self._url, json=request)
            if not response.is_success:
                raise self._failure(response, query)
            return dict(response.json())

    def _failure(self, response: httpx.Response, query: str) -> Exception:
        status, said = response.status_code, " ".join(hide_secrets(response.text).split())
        fault = f"HTTP {status} {said[:300]}".strip()
        if status not in (408, 429) and status < 500:
            return self._account_error(fault) if status in (401, 402) else _RefusedError(fault)
        # A reply may repeat the query, and one about "visitors per day" says nothing of the account.
        if _USED_UP.search(said) and not _USED_UP.search(query):
            return self._account_error(fault)
        wait = retry_after(response)
        return RateLimitError(fault, wait) if status == 429 or wait is not None else _PassingError(fault)

    def _account_error(self, fault: str) -> ToolServiceError:
        usual = f"Check {self.provider.key}, the account and any {_address_variable(self.name)}."
        return self._service_error(f"{fault}. {self.provider.hint or usual}")

    def _service_error(self, why: str) -> ToolServiceError:
        return ToolServiceError(f"The {self.name} search failed: {why}")
