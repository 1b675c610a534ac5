"""The Docker engine that tests and benchmarks use."""

import os
import subprocess
from functools import cache

import docker
import pytest

from inspect_widesearch import InputError
from inspect_widesearch.tools.sandbox import COMPOSE_FILE, require_sandbox


def running_engine():
    try:
        require_sandbox("docker", None)
    except InputError as error:
        if "WIDESEARCH_TEST_IMAGE" in os.environ:
            raise
        pytest.skip(f"no Docker engine: {error}")
    return docker.from_env()


@cache
def sandbox_image():
    """WIDESEARCH_TEST_IMAGE, or else the image as it is built now."""
    if image := os.environ.get("WIDESEARCH_TEST_IMAGE"):
        return image
    image = "inspect-widesearch-sandbox:test"
    subprocess.run(["docker", "build", "--tag", image, COMPOSE_FILE.parent / "image"], check=True)
    return image


def host_address():
    """The host's end of Docker's bridge, where a container reaches a server of ours."""
    bridge = docker.from_env().networks.get("bridge").attrs["IPAM"]["Config"][0]
    return bridge.get("Gateway") or bridge["Subnet"].replace(".0/16", ".1")
