"""Query → hits and URL → text, from the live web or from an archive. Nothing here knows Inspect."""

from inspect_widesearch.web.errors import PageError, WebError
from inspect_widesearch.web.fetcher import Download
from inspect_widesearch.web.interface import Hit, Web
from inspect_widesearch.web.session import Session

__all__ = ["Download", "Hit", "PageError", "Session", "Web", "WebError"]
