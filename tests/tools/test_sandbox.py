import json
from importlib.resources import files

import jsonschema
import pytest
import yaml
from k8s_sandbox.compose._compose import ComposeConfigValuesSource

from inspect_widesearch import InputError, wide_search
from inspect_widesearch.tools.sandbox import COMPOSE_FILE
from support.archives import write_zim
from support.shared import ROOT


def task(data, **options):
    return wide_search(data=data, prompts="builtin", **options)


def test_the_compose_file_is_the_top_level_one_and_gives_nothing_of_the_host():
    assert COMPOSE_FILE == ROOT / "compose.yaml"
    service = yaml.safe_load(COMPOSE_FILE.read_text())["services"]["default"]
    assert not {"volumes", "environment", "env_file", "privileged", "cap_add"} & service.keys()


def helm_values(spec):
    """What inspect-k8s-sandbox makes of our configuration, checked against its chart's schema."""
    with ComposeConfigValuesSource(spec.config).values_file() as file:
        values = yaml.safe_load(file.read_text())
    chart = files("k8s_sandbox") / "resources/helm/agent-env"
    # Helm lays the values over the chart's own before it validates them.
    defaults = yaml.safe_load((chart / "values.yaml").read_text())
    jsonschema.validate(defaults | values, json.loads((chart / "values.schema.json").read_text()))
    return values


def test_k8s_values_pass_that_packages_converter_and_schema(data):
    spec = task(data, sandbox="k8s", image="registry.example/sandbox:1").sandbox
    values = helm_values(spec)
    service = values["services"]["default"]
    assert (spec.type, service["image"], values["allowEntities"]) == (
        "k8s",
        "registry.example/sandbox:1",
        ["world"],
    )
    assert service["securityContext"] == {
        "runAsUser": 1000,
        "runAsGroup": 1000,
        "allowPrivilegeEscalation": False,
    }
    assert service["resources"]["limits"]["memory"] == "2Gi"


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
        ({"sandbox": "podman"}, "Choose one of: docker, local, k8s"),
    ],
)
def test_a_sandbox_that_cannot_work_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        task(data, **options)
