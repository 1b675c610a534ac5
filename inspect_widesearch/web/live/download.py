"""Downloads pages from the live web."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import anyio
import httpx
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt

from inspect_widesearch.web.capped import pool
from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import MAX_BYTES, Download
from inspect_widesearch.web.guard import refuse_if_blocked
from inspect_widesearch.web.live.connections import GuardedTransport
from inspect_widesearch.web.live.retry_after import retry_after
from inspect_widesearch.web.live.unpacking import is_bounded, unpacked

# This is the user agent of mcp-server-fetch, so that sites answer `fetch=true` as they answer `fetch=stock`.
USER_AGENT = "ModelContextProtocol/1.0 (Autonomous; +https://github.com/modelcontextprotocol/servers)"
MAX_REDIRECTS = 20
TRIES = 3
LONGEST_WAIT = 30
"""If a site's Retry-After header asks for at most this many seconds, we wait and try again."""

_SMALL_BODY = 100_000


class _TryAgainError(PageError):
    def __init__(self, message: str, cause: str, wait: float = 0) -> None:
        super().__init__(message, cause)
        self.wait = wait


class Downloader:
    """Downloads pages for one trial, and keeps its connections and cookies.

    `seconds` is the time limit for one page, `allowed` lists the private networks that it may reach, and
    `blocked` is a pattern for the URLs that it refuses.
    """

    def __init__(self, seconds: float, allowed: Sequence[str], blocked: str | None) -> None:
        self._seconds = seconds
        self._blocked = blocked
        self._client = httpx.AsyncClient(
            transport=GuardedTransport(allowed),
            timeout=httpx.Timeout(None, connect=30),
            headers={"User-Agent": USER_AGENT},
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def download(self, url: str) -> Download:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_TryAgainError),
            stop=stop_after_attempt(TRIES),
            wait=_asked_wait,
            reraise=True,
        )
        try:
            with anyio.fail_after(self._seconds) as scope:
                return await retrying(self._follow_redirects, url, scope.deadline)
        except TimeoutError:
            raise PageError(f"It did not finish loading in {self._seconds:g} seconds.", "timeout") from None
        except httpx.TimeoutException:
            raise PageError("The site did not take the connection in time.", "timeout") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError, OverflowError) as error:
            raise PageError(f"Invalid URL: {error}", "bad_arguments") from None
        except (httpx.HTTPError, OSError) as error:
            raise PageError(f"The connection failed: {error!r}", "connection") from None

    async def _follow_redirects(self, url: str, deadline: float) -> Download:
        request = self._client.build_request("GET", url)
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._send(request)
            try:
                if response.next_request is None and response.status_code < 400:
                    return await _read(response)
                await _skip_body(response)
            finally:
                await response.aclose()
            if response.next_request is None:
                raise _refusal(response, deadline - anyio.current_time())
            request = response.next_request
        raise PageError(f"It redirects more than {MAX_REDIRECTS} times.", "other")

    async def _send(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise httpx.InvalidURL("it must start with http:// or https:// and a host.")
        # Each redirect is checked, since a hub leads from a file's known URL to a nameless one on its CDN.
        refuse_if_blocked(str(url), self._blocked)
        try:
            return await self._client.send(request, stream=True)
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError) as error:
            # A site may have dropped a connection that we kept.
            raise _TryAgainError(f"The connection failed: {error!r}", "connection") from None


def _asked_wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return error.wait if isinstance(error, _TryAgainError) else 0


def _refusal(response: httpx.Response, seconds_left: float) -> PageError:
    message = f"The site answered with status code {response.status_code}."
    cause = f"http_{response.status_code}"
    wait = retry_after(response)
    if wait is None:
        return PageError(message, cause)
    message += f" It asks to wait {wait:,.0f} seconds before the next request. Use another source meanwhile."
    if wait <= min(LONGEST_WAIT, seconds_left - 1):
        return _TryAgainError(message, cause, wait)
    return PageError(message, cause)


async def _skip_body(response: httpx.Response) -> None:
    """Read a short body and discard it, since a connection can be reused only after its whole reply."""
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) <= _SMALL_BODY:
        with suppress(httpx.TransportError):
            async for _ in response.aiter_raw():
                pass


async def _body_of(response: httpx.Response) -> bytes:
    """Return the reply's unpacked body. If it is over MAX_BYTES, the rest of it is not read."""
    encoding = response.headers.get("content-encoding", "")
    body = bytearray()
    async for chunk in response.aiter_bytes() if is_bounded(encoding) else response.aiter_raw():
        body += chunk
        if len(body) > MAX_BYTES:
            return bytes(body)
    if is_bounded(encoding):
        return bytes(body)
    unpack = partial(unpacked, bytes(body), encoding, MAX_BYTES + 1)
    content_type = response.headers.get("content-type", "")
    return await pool.waiting_threads.run(partial(pool.shared.run, unpack, len(body), content_type))


async def _read(response: httpx.Response) -> Download:
    body = await _body_of(response)
    if len(body) > MAX_BYTES:
        raise PageError(f"It is over {MAX_BYTES:,} bytes. Download it with curl instead.", "too_large")
    # Amazon's bot check, which IMDb uses, answers 202 with no body, or with a script and this header.
    if response.status_code == 202 and (not body.strip() or "x-amzn-waf-action" in response.headers):
        raise PageError(
            "The site answered with status code 202 and no page. That is a bot wall, which wants a browser "
            "and will not let this tool in. Use another source.",
            "http_202",
        )
    return Download(str(response.url), response.headers.get("content-type", ""), body)
