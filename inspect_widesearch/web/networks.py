"""Reads which private networks the user lets a trial reach."""

import os
from ipaddress import ip_network

from inspect_widesearch.errors import InputError
from inspect_widesearch.web.guard import ALLOW_PRIVATE


def allowed_networks() -> list[str]:
    """Return the networks that the environment variable allows, such as `["198.18.0.0/15"]`.

    A sandbox has none of the host's variables, so the host calls this and passes the result in.
    """
    value = os.environ.get(ALLOW_PRIVATE, "").strip().lower()
    if value in ("", "0", "false", "no", "off"):
        return []
    if value in ("1", "true", "yes", "on"):
        return ["0.0.0.0/0", "::/0"]
    try:
        return [str(ip_network(each, strict=False)) for each in value.replace(",", " ").split()]
    except ValueError:
        raise InputError(
            f"{ALLOW_PRIVATE} is {value!r}. Give networks, such as 198.18.0.0/15, or 1 to allow all."
        ) from None
