"""A frozen web: ZIM archives that answer query → hits and address → page. libzim is imported on use."""

from inspect_widesearch.web.archive.web import FrozenWeb, open_archives

__all__ = ["FrozenWeb", "open_archives"]
