"""The sandbox of each kind, all derived from the one compose file."""

import importlib.util
import shutil
from pathlib import Path

from inspect_ai.util import ComposeConfig, SandboxEnvironmentSpec, parse_compose_yaml

from inspect_widesearch.errors import InputError

SANDBOXES = ("docker", "local", "k8s")

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the file inside the package; a checkout has it at the top.
COMPOSE_FILE = (_PACKAGE if (_PACKAGE / "compose.yaml").exists() else _PACKAGE.parent) / "compose.yaml"

# inspect-k8s-sandbox refuses these keys. The user is not root and cannot gain privileges there either.
_DOCKER_ONLY = ("cap_drop", "pids_limit", "stop_grace_period", "init", "network_mode")

LOCAL_IS_ONLINE = (
    "The local sandbox cannot promise a frozen web: bash still has this machine's network. "
    "Use the Docker sandbox for results that can be repeated."
)

_WITHOUT_DOCKER = "Or set sandbox=local, which protects nothing."


def sandbox_spec(sandbox: str, image: str | None, network: bool = True) -> SandboxEnvironmentSpec:
    if sandbox == "local":
        return SandboxEnvironmentSpec("local")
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
    if sandbox == "k8s":
        for key in _DOCKER_ONLY:
            del service[key]
        if network:
            compose["x-inspect_k8s_sandbox"] = {"allow_entities": ["world"]}
    if not network:
        service["network_mode"] = "none"
    return SandboxEnvironmentSpec(sandbox, ComposeConfig.model_validate(compose))


def require_sandbox(sandbox: str, image: str | None) -> None:
    if sandbox not in SANDBOXES:
        raise InputError(f"There is no sandbox named {sandbox!r}. Choose one of: {', '.join(SANDBOXES)}.")
    if sandbox == "local" and image:
        raise InputError("The local sandbox runs no image. Drop `image`, or use the Docker sandbox.")
    if sandbox == "docker":
        _require_docker()
    if sandbox == "k8s":
        _require_k8s(image)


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
