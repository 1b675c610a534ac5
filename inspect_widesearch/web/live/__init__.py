"""The live web: a search provider for hits, and the sites themselves for pages."""

from inspect_widesearch.web.live.locales import locale_for, require_locale
from inspect_widesearch.web.live.providers import PROVIDERS
from inspect_widesearch.web.live.service import require_provider
from inspect_widesearch.web.live.web import LiveWeb

__all__ = ["PROVIDERS", "LiveWeb", "locale_for", "require_locale", "require_provider"]
