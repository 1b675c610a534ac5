import json
import re
from importlib.resources import files
from ipaddress import ip_address, ip_network
from pathlib import Path

import jsonschema
import pytest
import yaml
from inspect_ai.util import SandboxEnvironmentSpec

from inspect_widesearch import InputError, wide_search
from inspect_widesearch.tools.sandbox import COMPOSE_FILE, require_same_sandbox
from inspect_widesearch.tools.sandbox.firewall import blocked_networks
from inspect_widesearch.web.guard import ALLOW_PRIVATE, PRIVATE_NETWORKS, may_reach
from inspect_widesearch.web.networks import allowed_networks
from support.archives import write_zim
from support.shared import ROOT


def task(data, **options):
    return wide_search(data=data, prompts="builtin", **options)


def test_the_compose_file_is_the_top_level_one_and_gives_nothing_of_the_host():
    assert COMPOSE_FILE == ROOT / "compose.yaml"
    service = yaml.safe_load(COMPOSE_FILE.read_text())["services"]["default"]
    assert not {"volumes", "environment", "env_file", "privileged", "cap_add"} & service.keys()


def helm_values(spec):
    """Our values, checked against the schema of inspect-k8s-sandbox's chart."""
    values = yaml.safe_load(Path(spec.config).read_text())
    chart = files("k8s_sandbox") / "resources/helm/agent-env"
    # Helm lays the values over the chart's own before it validates them.
    defaults = yaml.safe_load((chart / "values.yaml").read_text())
    jsonschema.validate(defaults | values, json.loads((chart / "values.schema.json").read_text()))
    return values


def is_blocked(address, networks):
    return any(ip_address(address) in ip_network(network) for network in networks)


PRIVATE = (
    "10.1.2.3 172.17.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 fd00:ec2::254 fe80::1"
)


def test_the_firewall_blocks_what_fetch_refuses_and_nothing_else(monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "10.1.0.0/16 198.18.0.0/15 fd00::/8")
    blocked = blocked_networks()
    edges = [
        str(address)
        for network in (*PRIVATE_NETWORKS, *blocked)
        for address in (network[0], network[-1], network[0] - bool(int(network[0])))
    ]
    for address in (
        *edges,
        *PRIVATE.split(),
        "64:ff9b::10.0.0.1",
        "64:ff9b::8.8.8.8",
        "8.8.8.8",
        "2606:4700::1",
    ):
        assert is_blocked(address, blocked) != may_reach(address, allowed_networks()), address


def test_a_pod_has_the_containers_user_and_memory_and_the_same_ranges_blocked(data, monkeypatch):
    monkeypatch.setenv(ALLOW_PRIVATE, "10.9.0.0/16")
    spec = task(data, sandbox="k8s", image="registry.example/sandbox:1").sandbox
    values = helm_values(spec)
    pod, container = (
        values["services"]["default"],
        yaml.safe_load(COMPOSE_FILE.read_text())["services"]["default"],
    )
    assert (spec.type, pod["image"], values["allowEntities"]) == (
        "k8s",
        "registry.example/sandbox:1",
        ["world"],
    )
    assert "{runAsUser}:{runAsGroup}".format(**pod["securityContext"]) == container["user"]
    assert pod["securityContext"]["capabilities"]["drop"] == container["cap_drop"]
    assert (pod["resources"]["limits"]["memory"], container["mem_limit"]) == ("2Gi", "2g")
    (policy,) = values["additionalResources"]
    (rule,) = yaml.safe_load(re.sub("{{.*}}", "", policy))["spec"]["egressDeny"]
    assert all(is_blocked(address, rule["toCIDR"]) for address in PRIVATE.split())
    assert not is_blocked("10.9.1.1", rule["toCIDR"]) and not is_blocked("8.8.8.8", rule["toCIDR"])


@pytest.mark.parametrize(
    ("own", "actual", "message"),
    [
        (("docker", "compose.yaml"), ("local", None), "-T sandbox=local"),
        (("local", None), ("docker", None), "-T sandbox=docker"),
        (("docker", "compose.yaml"), ("k8s", "compose.yaml"), "cannot be kept from your private network"),
        (("docker", "compose.yaml"), ("modal", None), "cannot be kept from your private network"),
        (("k8s", "ours.yaml"), ("k8s", "mine.yaml"), "cannot be kept from your private network"),
    ],
)
def test_an_override_that_would_drop_the_firewall_is_refused(own, actual, message):
    require_same_sandbox(SandboxEnvironmentSpec(*own), SandboxEnvironmentSpec(*own))
    with pytest.raises(InputError, match=message):
        require_same_sandbox(SandboxEnvironmentSpec(*actual), SandboxEnvironmentSpec(*own))


def test_on_an_archive_the_pod_is_isolated_and_nothing_is_allowed_out(data, tmp_path):
    web = write_zim(tmp_path / "a.zim", {"Arle": "<p>A river."})
    values = helm_values(task(data, sandbox="k8s", image="registry.example/sandbox:1", web=web).sandbox)
    assert values["services"]["default"]["networkIsolated"] is True
    assert not [key for key in values if key.startswith("allow")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sandbox": "k8s"}, "needs image=NAME"),
        ({"sandbox": "local", "image": "mine"}, "runs no image"),
        ({"sandbox": "podman"}, "Choose one of: docker, k8s, local, none"),
    ],
)
def test_a_sandbox_that_cannot_work_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        task(data, **options)
