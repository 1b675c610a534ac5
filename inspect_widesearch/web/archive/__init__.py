"""A frozen web, which searches and fetches in ZIM archives. libzim is imported only when one is opened."""

from inspect_widesearch.web.archive.web import FrozenWeb, open_archives

__all__ = ["FrozenWeb", "open_archives"]
