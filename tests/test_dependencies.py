"""The files that name versions agree, and a library's deprecation of one of our calls fails a test."""

import tomllib
import warnings

import pytest
from mcp import MCPDeprecationWarning
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.shared import ROOT


def requirements_in(file):
    lines = (ROOT / file).read_text("utf-8").splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def versions_of(package):
    """Return the package's tested versions. There are several if they differ between versions of Python."""
    pins = requirements_in("tested-versions.txt") + requirements_in("examples/trl-versions.txt")
    return [pin.version for each in pins if each.name == canonicalize_name(package) for pin in each.specifier]


def test_the_tested_versions_are_exact_and_name_no_host_or_path():
    for requirement in requirements_in("tested-versions.txt"):
        assert requirement.url is None
        assert [pin.operator for pin in requirement.specifier] == ["=="]


def test_every_dependency_has_a_tested_version_within_its_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            versions = versions_of(requirement.name)
            assert versions, f"{requirement.name} has no tested version. Run `make tested-versions`."
            assert all(version in requirement.specifier for version in versions), requirement


def test_the_image_installs_the_tested_versions():
    for requirement in requirements_in("image/requirements.txt"):
        (pin,) = requirement.specifier
        assert pin.version in versions_of(requirement.name), (
            f"Update {requirement} in image/requirements.txt."
        )


def call_from(module, category):
    """Call a deprecated function from code that belongs to the named module."""

    def old_function():
        warnings.warn("old_function is deprecated.", category, stacklevel=2)

    exec("old_function()", {"__name__": module, "old_function": old_function})


@pytest.mark.parametrize(
    "category", [DeprecationWarning, PendingDeprecationWarning, FutureWarning, MCPDeprecationWarning]
)
def test_a_deprecation_is_an_error_only_if_our_own_call_raised_it(category):
    with pytest.raises(category):
        call_from("inspect_widesearch.web.reader", category)
    with warnings.catch_warnings(record=True) as shown:
        call_from("another_library", category)
    assert [warning.category for warning in shown] == [category]
