"""Builds the configuration of each kind of sandbox, and checks before a run that it can start."""

import importlib.util
import shutil
import subprocess
from pathlib import Path

from inspect_ai.util import ComposeConfig, SandboxEnvironmentSpec, parse_compose_yaml

from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.sandbox.firewall import (
    blocked_networks,
    firewall_error,
    firewall_is_off,
    nft_error,
    ruleset,
)
from inspect_widesearch.tools.sandbox.kubernetes import helm_values_file

SANDBOXES = ("docker", "k8s", "local", "none")

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the file inside the package; a checkout has it at the top.
COMPOSE_FILE = (_PACKAGE if (_PACKAGE / "compose.yaml").exists() else _PACKAGE.parent) / "compose.yaml"

LOCAL_IS_ONLINE = (
    "The local sandbox cannot promise a frozen web: bash still has this machine's network. "
    "Use the Docker sandbox for results that can be repeated."
)

_WITHOUT_DOCKER = "Or set sandbox=local, which protects nothing."


def sandbox_spec(sandbox: str, image: str | None, network: bool = True) -> SandboxEnvironmentSpec:
    if sandbox == "local":
        return SandboxEnvironmentSpec("local")
    if sandbox == "k8s":
        assert image
        return SandboxEnvironmentSpec("k8s", str(helm_values_file(image, network)))
    if image is None and network:
        return SandboxEnvironmentSpec("docker", str(COMPOSE_FILE))
    compose = parse_compose_yaml(str(COMPOSE_FILE)).model_dump(exclude_none=True, by_alias=True)
    service = compose["services"]["default"]
    if image is None:
        # Inspect writes this configuration to a folder of its own, where ./image would not be found.
        service["build"] = str(COMPOSE_FILE.parent / "image")
    else:
        service["image"] = image
        del service["build"]
    if not network:
        service["network_mode"] = "none"
    return SandboxEnvironmentSpec(sandbox, ComposeConfig.model_validate(compose))


def require_sandbox(sandbox: str, image: str | None, network: bool = True) -> None:
    if sandbox not in SANDBOXES:
        raise InputError(f"There is no sandbox named {sandbox!r}. Choose one of: {', '.join(SANDBOXES)}.")
    if sandbox == "local" and image:
        raise InputError("The local sandbox runs no image. Drop `image`, or use the Docker sandbox.")
    needs_firewall = network and not firewall_is_off()
    if sandbox == "docker":
        _require_docker()
        if image and needs_firewall:
            _require_nft(image)
    if sandbox == "k8s":
        _require_k8s(image)


def require_same_sandbox(actual: SandboxEnvironmentSpec | None, own: SandboxEnvironmentSpec | None) -> None:
    """Refuse a --sandbox that replaces the task's `own` with one that would be less safe.

    Another compose file for Docker is accepted, since each container is checked when its firewall is loaded.
    """
    if not actual or not own or actual == own:
        return
    if actual.type == own.type and own.type != "k8s":
        return
    advice = f"Choose the sandbox with the task option, -T sandbox={actual.type}, not with --sandbox."
    # The tools are set up for the task's own sandbox. For example, only a local bash hides the host's keys.
    if "local" in (actual.type, own.type):
        raise InputError(advice)
    if not firewall_is_off():
        raise firewall_error(
            "--sandbox replaces the configuration that holds its firewall. "
            "Use -T sandbox=docker or -T sandbox=k8s, with -T image=NAME for an image of your own."
        )


def _require_docker() -> None:
    import docker

    if not shutil.which("docker"):
        raise InputError(f"Docker is not installed. Install it with its compose plugin. {_WITHOUT_DOCKER}")
    try:
        docker.from_env(timeout=15).ping()
    except (docker.errors.DockerException, OSError) as error:
        raise InputError(
            f"No Docker engine answers ({error}). Start it, or set DOCKER_HOST. {_WITHOUT_DOCKER}"
        ) from None


def _require_nft(image: str) -> None:
    """Check that the image can load the firewall's rules, in a throwaway container without a network."""
    options = ["--rm", "--interactive", "--network=none", "--user=0", "--cap-drop=ALL", "--cap-add=NET_ADMIN"]
    command = ["docker", "run", "--quiet", *options, "--entrypoint=nft", "--", image, "--file", "-"]
    tried = subprocess.run(command, input=ruleset(blocked_networks()), capture_output=True, text=True)
    # Status 125 means that Docker itself failed, and not the command that it ran.
    if tried.returncode == 125:
        raise InputError(f"Docker cannot start the image {image}: {' '.join(tried.stderr.split())}")
    if tried.returncode:
        raise nft_error(image, tried.stderr)


def _require_k8s(image: str | None) -> None:
    needs = []
    if not image:
        needs.append(
            f"image=NAME, built from {COMPOSE_FILE.parent / 'image'} and pushed where the cluster can pull it"
        )
    if not importlib.util.find_spec("k8s_sandbox"):
        needs.append("the package inspect-k8s-sandbox, which is this package's `k8s` extra")
    if needs:
        raise InputError(f"The k8s sandbox needs {'; and '.join(needs)}.")
