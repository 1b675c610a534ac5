"""The firewall, which lets a trial reach only public IP addresses and DNS.

In Docker, the host loads firewall rules into the container's own network namespace before the agent starts.
The container never holds the capability to change them. Routing rules would not do: Linux lets any process
bind a socket to a device (`curl --interface eth0`), and then sends to the local link in spite of them.
"""

import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any

import psutil

from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.sandbox.container import (
    ask_engine,
    container_name,
    docker,
    inspect_container,
    require_running,
)
from inspect_widesearch.web.guard import ALLOW_PRIVATE, NAT64, PRIVATE_NETWORKS
from inspect_widesearch.web.networks import allowed_networks

Network = IPv4Network | IPv6Network

_FAMILIES = {4: "ip", 6: "ip6"}
# NET_RAW, which Docker grants by default, writes packets below the firewall. The others can remove it.
_UNSAFE_CAPABILITIES = {"ALL", "NET_ADMIN", "NET_RAW", "SYS_ADMIN", "SYS_MODULE"}


def firewall_is_off() -> bool:
    """Return whether the user has allowed every IP address."""
    return {"0.0.0.0/0", "::/0"} <= set(allowed_networks())


def firewall_error(reason: str) -> InputError:
    return InputError(
        f"The sandbox cannot be kept from your private network: {reason}\n"
        f"To run it with that network in reach, set {ALLOW_PRIVATE}=1."
    )


def blocked_networks(nearby: Iterable[Network] = ()) -> list[Network]:
    """Return the private ranges and the `nearby` networks, without the parts that the user allows."""
    blocked = [*PRIVATE_NETWORKS, *nearby]
    for allowed in map(ip_network, allowed_networks()):
        blocked = [part for network in blocked for part in _without(network, allowed)]
    # A NAT64 gateway passes 64:ff9b::10.0.0.1 on to 10.0.0.1.
    translated = [
        IPv6Network((int(NAT64.network_address) + int(network.network_address), 96 + network.prefixlen))
        for network in blocked
        if network.version == 4
    ]
    return blocked + translated


def _without(network: Any, allowed: Any) -> Iterable[Network]:
    """Return the parts of `network` that lie outside `allowed`."""
    if not network.overlaps(allowed):
        return [network]
    return [] if network.subnet_of(allowed) else list(network.address_exclude(allowed))


def host_networks() -> Iterator[Network]:
    """Yield the networks that this machine is on. On a campus or with IPv6 they are often public."""
    for addresses in psutil.net_if_addrs().values():
        for each in addresses:
            if each.family in (socket.AF_INET, socket.AF_INET6):
                address = ip_address(each.address.partition("%")[0])
                length = int(ip_address(each.netmask)).bit_count() if each.netmask else address.max_prefixlen
                # DHCPv6 gives a /128, though the neighbours share the /64.
                yield ip_network((address, min(length, 64)), strict=False)


def ruleset(blocked: Iterable[Network], resolvers: Iterable[Network] = ()) -> str:
    """Return the nftables rules that reject traffic to the `blocked` networks.

    A DNS resolver often has a private address, so port 53 of the `resolvers` stays open.
    """
    rules = [
        "oif lo accept",
        "icmpv6 type { nd-router-solicit, nd-neighbor-solicit, nd-neighbor-advert } accept",
        *(f"{_to(resolver)} meta l4proto {{ tcp, udp }} th dport 53 accept" for resolver in resolvers),
        *(f"{_to(network)} goto refuse" for network in dict.fromkeys(blocked)),
    ]
    return "\n".join(
        [
            "table inet widesearch {",
            # A packet that is only dropped would hold the agent's command until it times out.
            "chain refuse { meta l4proto tcp reject with tcp reset; reject; }",
            "chain output { type filter hook output priority 0;",
            *rules,
            "}",
            "}",
        ]
    )


def _to(network: Network) -> str:
    return f"{_FAMILIES[network.version]} daddr {network}"


async def load_firewall(sandbox_type: str) -> None:
    """Load the firewall into the current trial's Docker container, whichever compose file made it.

    On Kubernetes this does nothing, because the cluster applies a network policy to the pod.
    """
    if sandbox_type != "docker":
        return
    name = await container_name()
    if firewall_is_off():
        return
    if name is None:
        raise firewall_error("it is not a Docker container. Choose it with -T sandbox=, not with --sandbox.")
    details = await inspect_container(name)
    if details["HostConfig"]["NetworkMode"] == "none":
        return
    if settings := list(unsafe_settings(details)):
        raise firewall_error(f"its compose file {', and '.join(settings)}.")
    resolvers = _resolvers(await ask_engine("exec", name, "cat", "/etc/resolv.conf"))
    rules = ruleset(blocked_networks([*host_networks(), *_container_networks(details)]), resolvers)
    as_root = ("exec", "--interactive", "--privileged", "--user=0", name)
    loaded = await docker(*as_root, "nft", "--file", "-", input=rules)
    if not loaded.success:
        await require_running(name)
        raise nft_error(details["Config"]["Image"], loaded.stderr + loaded.stdout)


def nft_error(image: str, output: str) -> InputError:
    return firewall_error(
        f"nft failed in the image {image} ({' '.join(output.split())[:400]}). "
        "The image needs the nftables package, as ours has, and the engine's kernel must support it."
    )


def unsafe_settings(details: dict[str, Any]) -> Iterator[str]:
    """Describe each setting in the output of `docker inspect` that would defeat the firewall."""
    config = details["HostConfig"]
    added = _capabilities(config["CapAdd"])
    dropped = _capabilities(config["CapDrop"])
    # Our rules would be loaded into the shared namespace, and would cut off the host or the other container.
    if config["NetworkMode"].partition(":")[0] in ("host", "container"):
        yield "shares the network of the host or of another container"
    if config["Privileged"]:
        yield "sets `privileged`"
    if unsafe := added & _UNSAFE_CAPABILITIES:
        yield f"adds the capabilities {', '.join(sorted(unsafe))}"
    if not dropped & {"ALL", "NET_RAW"}:
        yield "lacks `cap_drop: [ALL]`"
    if config["RestartPolicy"]["Name"] not in ("", "no"):
        yield "sets `restart`, which brings a container back without its firewall"
    if any(mount.get("Source", "").endswith("docker.sock") for mount in details["Mounts"]):
        yield "mounts Docker's socket"


def _capabilities(names: list[str] | None) -> set[str]:
    return {name.upper().removeprefix("CAP_") for name in names or ()}


def _container_networks(details: dict[str, Any]) -> Iterator[Network]:
    """Yield the container's networks, which other trials share. Their IPv6 addresses may be public."""
    for network in details["NetworkSettings"]["Networks"].values():
        for address, length in (("IPAddress", "IPPrefixLen"), ("GlobalIPv6Address", "GlobalIPv6PrefixLen")):
            if network[address]:
                yield ip_network((network[address], network[length]), strict=False)


def _resolvers(resolv_conf: str) -> Iterator[Network]:
    # On a compose network, Docker's own resolver listens on loopback. It forwards questions from inside the
    # container to the servers that a comment lists as ExtServers, so those must be reachable too.
    for line in re.findall(r"^(?:nameserver|# ExtServers:)(.*)", resolv_conf, re.M):
        for word in re.findall(r"[\da-f.:]+", line):
            with suppress(ValueError):
                yield ip_network(word)
