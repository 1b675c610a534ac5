"""Writes a task's pages. Each kind of site is one file, and has one line in `_SITES`."""

from collections.abc import Callable, Iterable

from inspect_widesearch.synthetic.pages import Page
from inspect_widesearch.synthetic.sites.companies import company_pages
from inspect_widesearch.synthetic.sites.gazetteer import gazetteer_pages
from inspect_widesearch.synthetic.sites.lists import old_lists, register, second_table
from inspect_widesearch.synthetic.sites.news import news_pages
from inspect_widesearch.synthetic.sites.profiles import profile_pages
from inspect_widesearch.synthetic.sites.publisher import Publisher
from inspect_widesearch.synthetic.sites.statistics import statistics_files
from inspect_widesearch.synthetic.task import Task

__all__ = ["gazetteer_pages", "pages_of"]

# Companies and profiles come first, so that the lists can link to them.
_SITES: tuple[Callable[[Publisher], Iterable[Page]], ...] = (
    company_pages,
    profile_pages,
    register,
    second_table,
    statistics_files,
    old_lists,
    news_pages,
)


def pages_of(task: Task) -> list[Page]:
    """Return the pages about the task's assets and companies. Its country's gazetteer is not among them."""
    publisher = Publisher(task)
    return [page for write in _SITES for page in write(publisher)]
