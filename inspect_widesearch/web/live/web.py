"""Implements `Web` for the live web."""

from inspect_widesearch.errors import InputError
from inspect_widesearch.web.fetcher import Download
from inspect_widesearch.web.interface import Hit, Web
from inspect_widesearch.web.live.download import Downloader
from inspect_widesearch.web.live.locales import Locale
from inspect_widesearch.web.live.providers import PROVIDERS
from inspect_widesearch.web.live.service import SearchService
from inspect_widesearch.web.networks import allowed_networks


class LiveWeb(Web):
    """The live web for one trial, whose connections and cookies it keeps.

    `seconds` is the time limit for one page, and `blocked` is a pattern for the URLs that it refuses.
    """

    def __init__(
        self, provider: str | None, locale: Locale | None, seconds: float, blocked: str | None
    ) -> None:
        self._service = SearchService(provider, locale) if provider else None
        self._downloader = Downloader(seconds, allowed_networks(), blocked)

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        if not self._service:
            raise InputError(f"Searching the live web takes a provider: search={' or '.join(PROVIDERS)}.")
        return await self._service.search(query, count, page)

    async def download(self, url: str) -> Download:
        return await self._downloader.download(url)

    async def aclose(self) -> None:
        await self._downloader.aclose()
        if self._service:
            await self._service.aclose()
