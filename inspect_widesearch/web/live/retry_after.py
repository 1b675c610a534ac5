"""Reads the Retry-After header, for sites and search services alike."""

import time
from email.utils import mktime_tz, parsedate_tz

import httpx


def retry_after(response: httpx.Response) -> float | None:
    """Return the seconds that a server asks us to wait, as a number or as a date, or None if it does not."""
    value = response.headers.get("retry-after", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return max(0, mktime_tz(date) - time.time()) if date else None
