"""Decides which IP addresses and URLs the fetch tool refuses."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote

from inspect_widesearch.web.errors import PageError

ALLOW_PRIVATE = "WIDESEARCH_FETCH_PRIVATE_ADDRESSES"
"""This environment variable lists the private networks that a trial may reach, or is `1` for all of them.

The demo and the tests set it for their own sites.
"""

NAT64 = ip_network("64:ff9b::/96")
"""An address in this range stands for the IPv4 address in its last four bytes."""

PRIVATE_NETWORKS = tuple(
    ip_network(network)
    for network in (
        *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "168.63.129.16/32", "169.254.0.0/16"),
        *("172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16"),
        *("198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"),
        *("::/96", "64:ff9b:1::/48", "100::/64", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"),
        *("5f00::/16", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8"),
    )
)
"""These are IANA's special-purpose ranges, multicast, and Azure's host agent.

The sandbox's firewall blocks the same list.
"""


def may_reach(address: str, allowed: Sequence[str]) -> bool:
    """Return whether an IP address is public, or in one of the allowed networks."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and (ip.ipv4_mapped or ip in NAT64):
        ip = IPv4Address(ip.packed[-4:])
    if any(ip in ip_network(network) for network in allowed):
        return True
    return not any(ip in network for network in PRIVATE_NETWORKS)


def refuse_if_blocked(url: str, blocked: str | None) -> None:
    """Raise PageError if the pattern `blocked` is found in the URL, as it is written or percent-decoded."""
    if blocked and re.search(blocked, f"{url} {unquote(url)}", re.I):
        raise PageError("It is a known copy of the answer key, which this run blocks.", "blocked")
