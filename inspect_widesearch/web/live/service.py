"""Searches with any provider. It retries a transient fault, and a lasting one leaves the trial unscored."""

import importlib.util

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.web.interface import Hit
from inspect_widesearch.web.live.api import AccountError, ApiClient, ApiListing, require_settings
from inspect_widesearch.web.live.engines import EngineListing
from inspect_widesearch.web.live.listing import Listing, TransientError
from inspect_widesearch.web.live.locales import Locale
from inspect_widesearch.web.live.pacing import NoRateLeftError, RateLimitError
from inspect_widesearch.web.live.providers import API_PROVIDERS, PROVIDERS

TRIES = 5
"""How often a search is tried when it meets a transient fault, such as a server error."""
FIRST_PAUSE = 1.0
"""The seconds before the second try. The pause doubles each time."""
KEPT_QUERIES = 200
"""The number of latest queries whose hits are kept for their later pages."""


def require_provider(name: str) -> None:
    """Raise InputError unless the provider is known, and has the settings or the package that it needs."""
    if name not in PROVIDERS:
        raise InputError(f"search cannot be {name!r}. Choose one of: {', '.join(PROVIDERS)}.")
    if name in API_PROVIDERS:
        require_settings(name)
    elif not importlib.util.find_spec(name):
        raise InputError(f"search={name} needs its package: pip install 'inspect-widesearch[{name}]'.")


class SearchService:
    """One trial's searches with one provider."""

    def __init__(self, name: str, locale: Locale | None) -> None:
        require_provider(name)
        self._name = name
        self._locale = locale
        self._api = ApiClient(name, locale) if name in API_PROVIDERS else None
        self._listings: dict[str, Listing] = {}

    async def aclose(self) -> None:
        if self._api:
            await self._api.aclose()

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        """Return a page of at most `count` hits. Raise ToolServiceError if the provider is out of order."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(TRIES),
            wait=wait_exponential_jitter(FIRST_PAUSE, jitter=FIRST_PAUSE),
            reraise=True,
        )
        try:
            return await retrying(self._listing(query, page).page, count, page)
        except TransientError as fault:
            raise ToolServiceError(f"The {self._name} search failed: {fault}, in {TRIES} tries.") from None
        except (AccountError, RateLimitError, NoRateLeftError) as fault:
            raise ToolServiceError(f"The {self._name} search failed: {fault}") from None

    def _listing(self, query: str, page: int) -> Listing:
        """Return a new listing for a first page, and for a later page the listing that it goes on from."""
        listing = self._listings.pop(query, None)
        if listing is None or page == 1:
            listing = ApiListing(query, self._api) if self._api else EngineListing(query, self._locale)
        self._listings[query] = listing
        if len(self._listings) > KEPT_QUERIES:
            oldest = next(iter(self._listings))
            del self._listings[oldest]
        return listing
