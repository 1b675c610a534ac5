"""Each kind of sandbox's configuration, and what it needs before a run."""

import importlib.util
import shutil
import subprocess
from pathlib import Path

from inspect_ai.util import ComposeConfig, SandboxEnvironmentSpec, parse_compose_yaml

from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.sandbox.firewall import (
    cannot_fence,
    closed_networks,
    fence_is_off,
    nft_failed,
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
    fenced = network and not fence_is_off()
    if sandbox == "docker":
        _require_docker()
        if image and fenced:
            _require_nft(image)
    if sandbox == "k8s":
        _require_k8s(image)


def require_same_sandbox(actual: SandboxEnvironmentSpec | None, own: SandboxEnvironmentSpec | None) -> None:
    """Refuse a --sandbox that replaces the task's `own` with one that would be less safe.

    Another compose file for Docker is let through: each of its containers is checked as it is fenced.
    """
    if not actual or not own or actual == own or actual.type == own.type != "k8s":
        return
    advice = f"Choose the sandbox with the task option, -T sandbox={actual.type}, not with --sandbox."
    # The tools are made for the task's sandbox: on the host, for one, bash is kept from the keys.
    if "local" in (actual.type, own.type):
        raise InputError(advice)
    if not fence_is_off():
        raise cannot_fence(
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
    """Load the fence's rules once, in a container that has no network."""
    options = ["--rm", "--interactive", "--network=none", "--user=0", "--cap-drop=ALL", "--cap-add=NET_ADMIN"]
    command = ["docker", "run", "--quiet", *options, "--entrypoint=nft", "--", image, "--file", "-"]
    tried = subprocess.run(command, input=ruleset(closed_networks()), capture_output=True, text=True)
    # Docker's own failure, as opposed to its command's.
    if tried.returncode == 125:
        raise InputError(f"Docker cannot start the image {image}: {' '.join(tried.stderr.split())}")
    if tried.returncode:
        raise nft_failed(image, tried.stderr)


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
