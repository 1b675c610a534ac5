"""Which addresses the fetch tool refuses."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote

from inspect_widesearch.web.errors import PageError

ALLOW_PRIVATE = "WIDESEARCH_FETCH_PRIVATE_ADDRESSES"
"""`1`, or the private networks that fetch may reach. The demo and the tests set it for their own sites."""

_NAT64 = ip_network("64:ff9b::/96")
# Ranges for protocols, translation and outdated kinds of LAN, which some Python versions take for public.
_ALSO_PRIVATE = tuple(
    map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "64:ff9b:1::/48", "2002::/16", "::/96", "fec0::/10"))
)


def may_reach(address: str, allowed: Sequence[str]) -> bool:
    """Whether an IP address is public, or in one of the allowed networks."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(ip.packed[-4:]) if ip.ipv4_mapped or ip in _NAT64 else ip
    if any(ip in ip_network(network) for network in allowed):
        return True
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _ALSO_PRIVATE)


def refuse_if_blocked(url: str, blocked: str | None) -> None:
    if blocked and re.search(blocked, f"{url} {unquote(url)}", re.I):
        raise PageError("It is a known copy of the answer key, which this run blocks.")
