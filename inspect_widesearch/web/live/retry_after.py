"""Reads the Retry-After header, for sites and search services alike."""

import time
from email.utils import mktime_tz, parsedate_tz

import httpx


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that a server asks us to wait. It may give them as a number or as a date."""
    value = response.headers.get("retry-after", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return max(0, mktime_tz(date) - time.time()) if date else None
