"""Connections for fetch, which go only to addresses that the guard has passed."""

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
"""How long an unused connection is kept. httpx's five seconds would not outlast one reply of the model."""


@cache
def certificates() -> ssl.SSLContext:
    """Loading them takes longer than many a page, so it is done once."""
    return httpx.create_ssl_context()


class GuardedTransport(httpx.AsyncBaseTransport):
    """Goes through the proxy that the environment names for an address, or else straight to it."""

    def __init__(self, allowed: Sequence[str]) -> None:
        self._allowed, self._proxies = allowed, getproxies()
        self._routes: dict[str | None, httpx.AsyncHTTPTransport] = {None: _Direct(allowed)}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = self._proxies.get(request.url.scheme) or self._proxies.get("all")
        if not proxy or proxy_bypass(request.url.netloc.decode()):
            return await self._routes[None].handle_async_request(request)
        # The proxy looks the name up for itself, and may know one that we do not.
        with suppress(socket.gaierror):
            await _checked_addresses(request.url.raw_host.decode(), self._allowed)
        if proxy not in self._routes:
            # Desktop settings write socks://, which httpx knows only as socks5://.
            address = proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"
            limits = httpx.Limits(keepalive_expiry=IDLE_SECONDS)
            self._routes[proxy] = httpx.AsyncHTTPTransport(certificates(), proxy=address, limits=limits)
        return await self._routes[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for route in self._routes.values():
            await route.aclose()


class _Direct(httpx.AsyncHTTPTransport):
    def __init__(self, allowed: Sequence[str]) -> None:
        # httpx has no argument for the backend. Its own pool is never made, so should it stop reading
        # `_pool`, requests fail and do not go unguarded.
        self._pool = httpcore.AsyncConnectionPool(
            certificates(),
            max_connections=100,
            max_keepalive_connections=20,
            keepalive_expiry=IDLE_SECONDS,
            network_backend=_GuardedBackend(allowed),
        )


class _GuardedBackend(httpcore.AsyncNetworkBackend):
    """Looks a name up once. Asked twice, its server could give a public address and then a private one."""

    def __init__(self, allowed: Sequence[str]) -> None:
        self._allowed, self._sockets = allowed, httpcore.AnyIOBackend()

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *args: Any, **options: Any
    ) -> httpcore.AsyncNetworkStream:
        try:
            *others, last = await _checked_addresses(host, self._allowed)
        except socket.gaierror as error:
            raise httpcore.ConnectError(str(error)) from None
        for address in others:
            # A short try, since a network may drop all of IPv6 without a word.
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._sockets.connect_tcp(address, port, 4, *args, **options)
        return await self._sockets.connect_tcp(last, port, timeout, *args, **options)


async def _checked_addresses(host: str, allowed: Sequence[str]) -> list[str]:
    found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    for address in addresses:
        if not may_reach(address, allowed):
            raise PageError(f"Refused: {address} is private, not a public address.", "private_address")
    # A host may list eight addresses of one family before the first of the other, so the families alternate.
    ipv4, ipv6 = [each for each in addresses if ":" not in each], [each for each in addresses if ":" in each]
    return [address for pair in zip_longest(ipv4, ipv6) for address in pair if address]
