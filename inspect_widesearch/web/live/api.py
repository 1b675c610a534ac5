"""Asks a search provider's HTTP API, and tells its faults from a rejected query and from one without hits."""

import os
import re
from functools import cached_property
from typing import NamedTuple

import anyio
import httpx
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from inspect_widesearch._util.credentials import describe, hide_secrets, keep_secret, keep_url_secret
from inspect_widesearch.errors import InputError
from inspect_widesearch.web.descriptions import USUAL_COUNT
from inspect_widesearch.web.errors import WebError
from inspect_widesearch.web.interface import Hit
from inspect_widesearch.web.live.connections import certificates
from inspect_widesearch.web.live.listing import CONTROL_QUERY, Listing, TransientError
from inspect_widesearch.web.live.locales import Locale
from inspect_widesearch.web.live.pacing import RateLimitError, pacer_for
from inspect_widesearch.web.live.providers import API_PROVIDERS, Json
from inspect_widesearch.web.live.retry_after import retry_after

TIMEOUT_SECONDS = 30
RATE_LIMITED_TRIES = 30
"""How often one request is tried if it is refused for its rate while other requests get through."""

_USED_UP = re.compile(r"quota_limited|usage_limit_exceeded|per day|daily.?limit", re.I)


class AccountError(Exception):
    """The provider refuses the key, or the account is used up, so another try would fail too."""


class _RefusedError(Exception):
    """The provider answered with a status such as 400 or 403, which may be about the query or the account."""


class _Reply(NamedTuple):
    hits: list[Hit]
    failed_engines: set[str]


def require_settings(name: str) -> None:
    """Raise InputError unless the environment holds the key and the base URL that this provider needs."""
    provider = API_PROVIDERS[name]
    url_variable = _url_variable(name)
    needed = provider.key_variable or url_variable
    if not _setting(needed):
        raise InputError(f"search={name} needs {needed}. Set it in the environment or in .env.")
    if not re.fullmatch("[!-~]*", _setting(provider.key_variable)):
        raise InputError(
            f"{provider.key_variable} holds a space or a character that no key has. Copy it again."
        )
    if not re.match(r"https?://[^/\s]\S*$", _setting(url_variable) or provider.base_url):
        raise InputError(f"{url_variable} must be a URL that starts with http:// or https://.")


def _setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _url_variable(name: str) -> str:
    return f"{name.upper()}_BASE_URL"


def _join_paths(base: str, path: str) -> str:
    """Append the path to the base, without the steps that the base already ends with.

    For example, `/brave/res/v1` and `/res/v1/web/search` give `/brave/res/v1/web/search`.
    """
    base = base.rstrip("/")
    step_ends = [end for end in range(len(path) + 1) if path[end : end + 1] in ("", "/")]
    shared = max(end for end in step_ends if base.endswith(path[:end]))
    return base + path[shared:]


class ApiClient:
    """One trial's client of a provider's API. All of a process's clients are paced together."""

    def __init__(self, name: str, locale: Locale | None) -> None:
        self.provider = API_PROVIDERS[name]
        self._name = name
        self._key = _setting(self.provider.key_variable)
        base_url = httpx.URL(_setting(_url_variable(name)) or self.provider.base_url)
        self._url = base_url.copy_with(path=_join_paths(base_url.path, self.provider.path))
        self._locale = self.provider.locale(locale) if locale else {}
        keep_secret([self._key])
        keep_url_secret(str(base_url))

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            verify=certificates(), timeout=None, headers=self.provider.headers(self._key)
        )

    async def aclose(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    async def hits(self, query: str, count: int, page: int) -> list[Hit]:
        """Return one of the provider's own pages. Raise WebError if it rejects this query but not others."""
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
        reply = await self._ask(query, count, page)
        if reply.hits or not reply.failed_engines:
            return reply.hits
        # There are no hits, and some of the engines behind the provider failed. That still means "no hits"
        # if those engines fail for the control query too, while the others answer it.
        control = await self._ask(CONTROL_QUERY, USUAL_COUNT, 1)
        if control.hits:
            reply = await self._ask(query, count, page)
            if reply.hits or reply.failed_engines <= control.failed_engines:
                return reply.hits
        raise TransientError(f"its engines failed ({', '.join(sorted(reply.failed_engines))[:300]})")

    async def _ask(self, query: str, count: int, page: int) -> _Reply:
        # These tries need no pause of their own, because the pacer holds back every caller.
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(RateLimitError),
            stop=stop_after_attempt(RATE_LIMITED_TRIES),
            reraise=True,
        )
        try:
            reply: Json = await retrying(self._send, query, self.provider.request(query, count, page))
            return _Reply(self.provider.hits(reply), self.provider.failed_engines(reply))
        except (httpx.RequestError, TimeoutError) as error:
            raise TransientError(f"no answer ({describe(error)})") from None
        except httpx.InvalidURL:
            raise WebError(
                "The search service rejected this query: it is too long.", "rejected_query"
            ) from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise TransientError(f"its reply holds no list of hits ({describe(error)})") from None

    async def _send(self, query: str, request: Json) -> Json:
        request = request | self._locale
        async with pacer_for(f"{self._name} {self._url}").turn():
            with anyio.fail_after(TIMEOUT_SECONDS):
                if self.provider.method == "GET":
                    response = await self._client.get(self._url.copy_merge_params(request))
                else:
                    response = await self._client.post(self._url, json=request)
            if not response.is_success:
                raise self._failure(response, query)
            return dict(response.json())

    def _failure(self, response: httpx.Response, query: str) -> Exception:
        status = response.status_code
        body = " ".join(hide_secrets(response.text).split())
        fault = f"HTTP {status} {body[:300]}".strip()
        if status in (401, 402):
            return self._account_error(fault)
        if status < 500 and status not in (408, 429):
            return _RefusedError(fault)
        # A reply may repeat the query, and one about "visitors per day" says nothing of the account.
        if _USED_UP.search(body) and not _USED_UP.search(query):
            return self._account_error(fault)
        wait = retry_after(response)
        if status == 429 or wait is not None:
            return RateLimitError(fault, wait)
        return TransientError(fault)

    def _account_error(self, fault: str) -> AccountError:
        usual_hint = f"Check {self.provider.key_variable}, the account and any {_url_variable(self._name)}."
        return AccountError(f"{fault}. {self.provider.hint or usual_hint}")


class ApiListing(Listing):
    """A query's hits from a provider's API."""

    def __init__(self, query: str, client: ApiClient) -> None:
        super().__init__(client.provider.page_size)
        self._query = query
        self._client = client
        self._next_page = 1
        self._last_count = 0

    async def _extend(self, wanted: int) -> bool:
        provider = self._client.provider
        if provider.page_size and not provider.last_page:
            # The provider has no pages, so we ask for a longer list and keep the hits that are new in it.
            count = min(max(wanted, self._last_count + USUAL_COUNT), provider.page_size)
            found_new = self._add(await self._client.hits(self._query, count, 1))
            self._last_count = count
            return found_new and count < provider.page_size
        page = self._next_page
        found_new = self._add(await self._client.hits(self._query, provider.page_size or USUAL_COUNT, page))
        self._next_page += 1
        return found_new and page != provider.last_page
