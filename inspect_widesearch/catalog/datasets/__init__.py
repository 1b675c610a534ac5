"""Reads problems from a hub or a folder, and writes them back to files."""

from inspect_widesearch.catalog.datasets.layout import Layout
from inspect_widesearch.catalog.datasets.plain import write_plain
from inspect_widesearch.catalog.datasets.samples import to_sample
from inspect_widesearch.catalog.datasets.sealed import TIERS, write_sealed

__all__ = ["TIERS", "Layout", "to_sample", "write_plain", "write_sealed"]
