"""Query → hits and address → text, from the live web or from an archive. Nothing here knows Inspect."""

from inspect_widesearch.web.errors import PageError, WebError
from inspect_widesearch.web.fetcher import Download
from inspect_widesearch.web.interface import Hit, Web

__all__ = ["Download", "Hit", "PageError", "Web", "WebError"]
