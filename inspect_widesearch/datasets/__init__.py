"""From a hub or a folder to problems, and back to files."""

from inspect_widesearch.datasets.load import Dataset, load_dataset, load_problems
from inspect_widesearch.datasets.plain import write_plain
from inspect_widesearch.datasets.samples import ko_wide_search_dataset, to_sample, wide_search_dataset
from inspect_widesearch.datasets.sealed import write_sealed

__all__ = [
    "Dataset",
    "ko_wide_search_dataset",
    "load_dataset",
    "load_problems",
    "to_sample",
    "wide_search_dataset",
    "write_plain",
    "write_sealed",
]
