"""The firewall on a real engine, against servers of our own.

These tests give the host addresses of a LAN and of a cloud, so they run only as root in a network namespace
that leads nowhere. There, an address that we did not assign reaches nothing.
"""

import os
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import BaseRequestHandler, UDPServer

import pytest
import yaml
from click.testing import CliRunner
from docker.types import IPAMConfig, IPAMPool

from inspect_widesearch import InputError, wide_search
from inspect_widesearch.cli import main
from inspect_widesearch.tools.sandbox import COMPOSE_FILE
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.builders import Rules
from support.engine import host_address, running_engine, sandbox_image
from support.models import call, script
from support.runs import RIGHT, rivers, run, tool_results

pytestmark = [pytest.mark.docker, pytest.mark.timeout(900)]

SUBMIT = call("submit", answer=RIGHT)
PORT = 8123
RESOLVER = "192.168.77.53"
# The host's own addresses: a LAN's, a cloud's metadata address, and a public one.
ON_HOST = (
    "192.168.77.1/24",
    f"{RESOLVER}/24",
    "169.254.169.254/32",
    "45.0.0.1/24",
    "fd77::1/64",
    "2a77::1/64",
)
# Those of another machine: on the host's public LAN, and on the internet.
NEIGHBOURS, PUBLIC = ("45.0.0.2", "2a77::2"), ("46.0.0.1", "2a78::1")


def ip(*words, inside=None):
    prefix = ["nsenter", f"--net=/proc/{inside}/ns/net"] if inside else []
    subprocess.run([*prefix, "ip", *words], check=True)


def url(address):
    return f"http://[{address}]:{PORT}/" if ":" in address else f"http://{address}:{PORT}/"


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"hello")

    def log_message(self, *_):
        pass


class BothFamilies(ThreadingHTTPServer):
    address_family = socket.AF_INET6


class Resolver(BaseRequestHandler):
    """Answers any question for an IPv4 address with the public one."""

    def handle(self):
        query, udp = self.request
        question = query[12 : query.index(0, 12) + 5]
        found = question.endswith(b"\0\1\0\1")
        record = b"\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4" + socket.inet_aton(PUBLIC[0]) if found else b""
        udp.sendto(
            query[:2] + b"\x81\x80\0\1\0" + bytes([found, 0, 0, 0, 0]) + question + record,
            self.client_address,
        )


@pytest.fixture(scope="module")
def others():
    """Sets the network up, and yields the addresses of another trial's container."""
    engine = running_engine()
    devices = {name for _, name in socket.if_nameindex() if not name.startswith(("veth", "br-"))}
    if os.geteuid() or devices != {"lo", "docker0"} or not shutil.which("ip"):
        pytest.skip("needs root, iproute2 and an engine in a network namespace of its own")
    with ExitStack() as stack:
        pools = [IPAMPool(subnet="172.30.0.0/24"), IPAMPool(subnet="2a79::/64")]
        network = engine.networks.create("dual-stack", enable_ipv6=True, ipam=IPAMConfig(pool_configs=pools))
        stack.callback(network.remove)
        command = ["python", "-m", "http.server", "--bind", "::", "--directory", "/tmp", str(PORT)]
        other = engine.containers.run(sandbox_image(), command, detach=True, network=network.name)
        stack.callback(other.remove, force=True)
        other.exec_run(["sh", "-c", "printf hello > /tmp/index.html"])
        other.reload()
        (own,) = other.attrs["NetworkSettings"]["Networks"].values()
        addresses = (own["IPAddress"], own["GlobalIPv6Address"])
        ip("link", "add", "lan", "type", "veth", "peer", "name", "lan-peer")
        stack.callback(ip, "link", "delete", "lan")
        ip("link", "set", "lan", "up")
        ip("link", "set", "lan-peer", "up")
        for address in ON_HOST:
            ip("address", "add", address, "dev", "lan", *["nodad"] * (":" in address))
        # That container stands in for the other machines too, with the host as the router.
        Path("/proc/sys/net/ipv6/conf/all/forwarding").write_text("1")
        for address in (*NEIGHBOURS, *PUBLIC):
            ip("address", "add", address, "dev", "lo", inside=other.attrs["State"]["Pid"])
            ip("route", "add", address, "via", addresses[":" in address])
        for server in (BothFamilies(("::", PORT), Hello), UDPServer((RESOLVER, 53), Resolver)):
            threading.Thread(target=stack.enter_context(server).serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
        assert not other.exec_run(f"curl --retry 30 --retry-all-errors {url('127.0.0.1')}").exit_code
        yield addresses


def own_compose(folder, **changes):
    """Ours on the network that has IPv6, as a user would pass it with --sandbox."""
    service = yaml.safe_load(COMPOSE_FILE.read_text())["services"]["default"]
    service |= {"image": sandbox_image(), "build": None, "network_mode": "dual-stack"} | changes
    file = folder / "compose.yaml"
    file.write_text(yaml.safe_dump({"services": {"default": {k: v for k, v in service.items() if v}}}))
    return ("docker", str(file))


def in_docker(**options):
    return {"sandbox": "docker", "image": sandbox_image(), "fetch": False} | options


def reached(data, addresses, first="true", **arguments):
    """The addresses that answer curl, curl bound to a device, and fetch."""
    tries = [
        "".join(f"curl -sm 3 {flags} '{url(a)}' | grep -q hello && echo {a};" for a in addresses)
        for flags in ("-g", "-g --interface eth0")
    ]
    steps = [call("bash", command=command) for command in (first, *tries)]
    agent = script(*steps, *(call("fetch", url=url(address)) for address in addresses), SUBMIT)
    (sample,) = run(data, agent, options=in_docker(fetch=True), **arguments).samples
    _, plain, bound = (set(result.text.split()) for result in tool_results(sample, "bash"))
    pages = zip(addresses, tool_results(sample, "fetch"), strict=True)
    return plain, bound, {address for address, page in pages if "hello" in page.text}


@pytest.mark.parametrize("allowed", ["", "192.168.77.1, fd77::/64", "1"])
def test_a_trial_reaches_public_addresses_and_the_ranges_that_are_allowed(
    data, tmp_path, monkeypatch, others, allowed
):
    monkeypatch.setenv(ALLOW_PRIVATE, allowed)
    hosts = [address.partition("/")[0] for address in ON_HOST]
    addresses = [*hosts, "172.30.0.1", "2a79::1", *others, *NEIGHBOURS, *PUBLIC]
    expected = {"": PUBLIC, "1": addresses}.get(allowed, (*PUBLIC, "192.168.77.1", "fd77::1"))
    undo = "/usr/sbin/nft flush ruleset; unshare -Ur /usr/sbin/nft flush ruleset"
    assert reached(data, addresses, undo, sandbox=own_compose(tmp_path)) == (set(expected),) * 3


def test_the_default_sandbox_does_not_reach_the_host(data, others):
    assert reached(data, [host_address(), "192.168.77.1", "45.0.0.1"]) == (set(),) * 3


@pytest.mark.parametrize("network", ["bridge", "dual-stack"])
def test_a_private_resolver_answers_on_its_dns_port_alone(data, tmp_path, others, network):
    command = f"getent ahostsv4 site.example; curl -sm 3 {url(RESOLVER)}"
    compose = own_compose(tmp_path, dns=[RESOLVER], network_mode=network)
    (sample,) = run(
        data, script(call("bash", command=command), SUBMIT), options=in_docker(), sandbox=compose
    ).samples
    assert PUBLIC[0] in (output := tool_results(sample)[0].text) and "hello" not in output


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"network_mode": "host"}, "shares the network of the host"),
        ({"cap_add": ["NET_ADMIN"], "restart": "always"}, "NET_ADMIN, and sets `restart`"),
        ({"cap_drop": None}, "lacks `cap_drop"),
        ({"image": "python:3.11-slim"}, "needs the nftables package"),
    ],
)
def test_a_compose_file_that_defeats_the_firewall_is_refused_before_the_model_is_called(
    tmp_path, others, changes, reason
):
    compose = own_compose(tmp_path, **changes)
    log = run(rivers(tmp_path / "data"), script(SUBMIT), options=in_docker(), sandbox=compose)
    assert log.status == "error" and not log.stats.model_usage
    assert reason in log.samples[0].error.message


def test_an_image_without_nft_is_refused_before_a_run_or_a_build(data, tmp_path, monkeypatch, others):
    with pytest.raises(InputError, match=r"nft failed in the image python:3\.11-slim"):
        wide_search(data=data, prompts="builtin", image="python:3.11-slim")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Rules, "asked", [])
    Path("topics.csv").write_text("topic,columns,key_columns,language\nFerries,5,2,en")
    command = "build topics.csv --builder rules/a --verifier rules/b --out set --image python:3.11-slim"
    result = CliRunner().invoke(main, command.split())
    assert result.exit_code and "needs the nftables package" in result.output and not Rules.asked
