"""Opens the fetch tool's connections, and only to IP addresses that are public or that the user allows."""

import socket
import ssl
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import zip_longest
from typing import Any
from urllib.request import getproxies, proxy_bypass

import anyio
import httpcore
import httpx

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.guard import may_reach

IDLE_SECONDS = 120
"""An unused connection is kept this long. httpx's five seconds would not outlast one reply of the model."""


@cache
def certificates() -> ssl.SSLContext:
    """Return the trusted certificates. Loading them takes longer than many a page, so it is done once."""
    return httpx.create_ssl_context()


class GuardedTransport(httpx.AsyncBaseTransport):
    """Sends a request through the proxy that the environment names for its URL, or else directly."""

    def __init__(self, allowed: Sequence[str]) -> None:
        self._allowed = allowed
        self._proxies = getproxies()
        self._routes: dict[str | None, httpx.AsyncHTTPTransport] = {None: _Direct(allowed)}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = self._proxies.get(request.url.scheme) or self._proxies.get("all")
        if not proxy or proxy_bypass(request.url.netloc.decode()):
            return await self._routes[None].handle_async_request(request)
        # A failed look-up is no error here: the proxy does its own, and may know a host that we do not.
        with suppress(socket.gaierror):
            await _checked_addresses(request.url.raw_host.decode(), self._allowed)
        if proxy not in self._routes:
            # Desktop settings write socks://, which httpx knows only as socks5://.
            proxy_url = proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"
            limits = httpx.Limits(keepalive_expiry=IDLE_SECONDS)
            self._routes[proxy] = httpx.AsyncHTTPTransport(certificates(), proxy=proxy_url, limits=limits)
        return await self._routes[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for route in self._routes.values():
            await route.aclose()


class _Direct(httpx.AsyncHTTPTransport):
    def __init__(self, allowed: Sequence[str]) -> None:
        # httpx has no argument for the network backend, so we set its private `_pool`. We do not let it make
        # a pool of its own. If a later httpx stops reading `_pool`, requests fail and never go unchecked.
        self._pool = httpcore.AsyncConnectionPool(
            certificates(),
            max_connections=100,
            max_keepalive_connections=20,
            keepalive_expiry=IDLE_SECONDS,
            network_backend=_GuardedBackend(allowed),
        )


class _GuardedBackend(httpcore.AsyncNetworkBackend):
    """Connects to the very IP addresses that it checked.

    If a host were looked up twice, its DNS server could give a public address first and then a private one.
    """

    def __init__(self, allowed: Sequence[str]) -> None:
        self._allowed = allowed
        self._sockets = httpcore.AnyIOBackend()

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *args: Any, **options: Any
    ) -> httpcore.AsyncNetworkStream:
        try:
            *others, last = await _checked_addresses(host, self._allowed)
        except socket.gaierror as error:
            raise httpcore.ConnectError(str(error)) from None
        for address in others:
            # Each address but the last gets only four seconds, since a network may silently drop all IPv6.
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._sockets.connect_tcp(address, port, 4, *args, **options)
        return await self._sockets.connect_tcp(last, port, timeout, *args, **options)


async def _checked_addresses(host: str, allowed: Sequence[str]) -> list[str]:
    """Return the host's IP addresses. Raise PageError if any of them is private and not allowed."""
    found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    for address in addresses:
        if not may_reach(address, allowed):
            raise PageError(f"Refused: {address} is private, not a public address.", "private_address")
    # A host may list eight addresses of one family before the first of the other, so the families alternate.
    ipv4 = [address for address in addresses if ":" not in address]
    ipv6 = [address for address in addresses if ":" in address]
    return [address for pair in zip_longest(ipv4, ipv6) for address in pair if address]
