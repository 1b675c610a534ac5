"""Writes the values for inspect-k8s-sandbox's Helm chart.

That package can also read a compose file, but then offers no way to block a range of IP addresses.
"""

import hashlib
from pathlib import Path
from typing import Any

import yaml

from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.tools.sandbox.firewall import blocked_networks


def helm_values_file(image: str, network: bool) -> Path:
    """Return the path of a values file for a pod with the same user and memory as in compose.yaml."""
    memory = {"memory": "2Gi"}
    service = {
        "image": image,
        "command": ["sleep", "infinity"],
        "resources": {"limits": memory, "requests": dict(memory)},
        "securityContext": {
            "runAsUser": 1000,
            "runAsGroup": 1000,
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
        },
        "networkIsolated": not network,
    }
    values: dict[str, Any] = {"services": {"default": service}}
    if network:
        # Cilium's `world` is everything outside the cluster, including the LAN and the metadata address.
        values["allowEntities"] = ["world"]
        if blocked := blocked_networks():
            values["additionalResources"] = [_deny_policy(list(map(str, blocked)))]
    text = yaml.safe_dump(values)
    file = cache_dir() / "helm" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.yaml"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    return file


def _deny_policy(ranges: list[str]) -> str:
    """Return a Helm template that blocks the ranges. The chart's own labels limit it to one trial's pod."""
    return f"""\
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  name: {{{{ template "agentEnv.fullname" $ }}}}-firewall
spec:
  endpointSelector:
    matchLabels:
      {{{{- include "agentEnv.selectorLabels" $ | nindent 6 }}}}
  egressDeny:
    - toCIDR: {ranges}
"""
