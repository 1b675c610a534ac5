"""Values for inspect-k8s-sandbox's Helm chart. Its reader of compose files has no way to close a range."""

import hashlib
from pathlib import Path
from typing import Any

import yaml

from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.tools.sandbox.firewall import closed_networks


def helm_values_file(image: str, network: bool) -> Path:
    """A pod with compose.yaml's user and memory."""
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
        # To Cilium, the world is all that is outside the cluster, the LAN and the metadata address included.
        values["allowEntities"] = ["world"]
        if closed := closed_networks():
            values["additionalResources"] = [_deny_policy(list(map(str, closed)))]
    text = yaml.safe_dump(values)
    file = cache_dir() / "helm" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.yaml"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    return file


def _deny_policy(ranges: list[str]) -> str:
    """A Helm template. The chart's own labels limit the policy to one trial's pod."""
    return f"""\
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  name: {{{{ template "agentEnv.fullname" $ }}}}-fence
spec:
  endpointSelector:
    matchLabels:
      {{{{- include "agentEnv.selectorLabels" $ | nindent 6 }}}}
  egressDeny:
    - toCIDR: {ranges}
"""
