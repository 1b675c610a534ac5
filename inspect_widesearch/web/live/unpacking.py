"""Unpacks a reply that was sent compressed in a way that can hide gigabytes in one network packet."""

import httpx

from inspect_widesearch.web.errors import PageError


def is_bounded(content_encoding: str) -> bool:
    """Return whether a reply may be unpacked as it arrives.

    One layer of gzip or deflate grows at most about a thousandfold. Brotli, zstd and several layers grow far
    more, and httpx has no limit on that.
    """
    return content_encoding.strip().lower() in ("", "identity", "gzip", "deflate")


def unpacked(body: bytes, content_encoding: str, most: int) -> bytes:
    """Return up to `most` bytes of the unpacked body. This is meant to run in a capped process."""
    try:
        return httpx.Response(200, headers={"Content-Encoding": content_encoding}, content=body).content[
            :most
        ]
    except httpx.DecodingError as error:
        raise PageError(f"The connection failed: {error!r}", "connection") from None
