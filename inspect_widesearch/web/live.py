"""Downloads pages from the live web."""

import os
import socket
from collections.abc import Sequence

import anyio
import httpx

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.fetcher import MAX_BYTES, Download
from inspect_widesearch.web.guard import may_reach, refuse_if_blocked

# That of mcp-server-fetch, so that sites answer `fetch=true` as they answer `fetch=stock`.
USER_AGENT = "ModelContextProtocol/1.0 (Autonomous; +https://github.com/modelcontextprotocol/servers)"
MAX_REDIRECTS = 20


class LiveWeb:
    def __init__(self, seconds: float, allowed: Sequence[str], blocked: str | None) -> None:
        self.seconds, self.allowed, self.blocked = seconds, allowed, blocked
        # Loading the certificates takes longer than many a page, so it is done once.
        self._trust = httpx.create_ssl_context()
        for name, value in os.environ.items():
            # Desktop proxy settings write socks://, which httpx knows only as socks5://.
            if name.lower().endswith("_proxy") and value.startswith("socks://"):
                os.environ[name] = value.replace("socks", "socks5", 1)

    async def download(self, url: str) -> Download:
        try:
            with anyio.fail_after(self.seconds):
                timeout, headers = httpx.Timeout(None, connect=30), {"User-Agent": USER_AGENT}
                async with httpx.AsyncClient(verify=self._trust, timeout=timeout, headers=headers) as client:
                    return await self._follow(client, client.build_request("GET", url))
        except TimeoutError:
            raise PageError(f"It did not finish loading in {self.seconds:g} seconds.") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError, OverflowError) as error:
            raise PageError(f"Invalid address: {error}") from None
        except httpx.HTTPError as error:
            raise PageError(f"The connection failed: {error!r}") from None

    async def _follow(self, client: httpx.AsyncClient, request: httpx.Request) -> Download:
        for _ in range(MAX_REDIRECTS + 1):
            await self._check(request.url)
            response = await client.send(request, stream=True)
            try:
                if response.next_request is None:
                    return await _read(response)
                request = response.next_request
            finally:
                await response.aclose()
        raise PageError(f"It redirects more than {MAX_REDIRECTS} times.")

    async def _check(self, url: httpx.URL) -> None:
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise PageError("Invalid address: it must start with http:// or https:// and a host.")
        refuse_if_blocked(str(url), self.blocked)
        try:
            found = await anyio.getaddrinfo(url.raw_host, None)
        except socket.gaierror:
            return  # A proxy may know the name. Without one, the connection fails by itself.
        for *_, (address, *_) in found:
            if not may_reach(str(address), self.allowed):
                raise PageError(f"Refused: {address} is private, not a public address.")


async def _read(response: httpx.Response) -> Download:
    if response.status_code >= 400:
        raise PageError(f"The site answered with status code {response.status_code}.")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise PageError(f"It is over {MAX_BYTES:,} bytes. Download it with curl instead.")
    return Download(str(response.url), response.headers.get("content-type", ""), bytes(body))
