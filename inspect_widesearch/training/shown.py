"""Keeps track of the facts that an episode's calls have shown, from the mentions that its pages record."""

import re
from collections.abc import Iterator

from inspect_widesearch._util.text import remove_thousands_separators
from inspect_widesearch.synthetic.facts import Facts
from inspect_widesearch.synthetic.pages import Mention, Page
from inspect_widesearch.synthetic.query import UNPUBLISHED
from inspect_widesearch.synthetic.route import learnt_from
from inspect_widesearch.synthetic.task import Task


class Shown:
    """What an agent has been shown of one task's pages."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._whole: set[Page] = set()
        self._parts: dict[tuple[Page, str], None] = {}

    def add_whole(self, page: Page) -> None:
        self._whole.add(page)

    def add_part(self, page: Page, text: str) -> None:
        """Note a snippet, or a part of a page. Its facts are worked out only if a reward asks for them."""
        self._parts[page, text] = None

    def cells(self) -> dict[str, list[bool]]:
        """Return, by each gold row's name, whether each of its cells follows from what was shown.

        A value that is published nowhere counts as shown once its row's name has been.
        """
        task = self._task
        known = self._known()
        shown = {}
        for asset in task.members:
            gold = task.query.row(task.facts, asset)
            read = task.query.row(known, asset)
            is_met = read[0] == gold[0]
            shown[gold[0]] = [
                is_met if true == UNPUBLISHED else true == value
                for true, value in zip(gold, read, strict=True)
            ]
        return shown

    def _known(self) -> Facts:
        mentions = [mention for page in self._whole for mention in page.mentions]
        for page, text in self._parts:
            if page not in self._whole:
                mentions += _mentions_in(page, text)
        return learnt_from(mentions)


def _mentions_in(page: Page, text: str) -> Iterator[Mention]:
    """Yield the page's mentions whose value stands in one row or paragraph of the text with its entity."""
    names = {mention.entity: {mention.entity.name} for mention in page.mentions}
    for mention in page.mentions:
        if mention.field == "name":
            names[mention.entity].add(mention.written)
    passages = list(_passages(page.title, remove_thousands_separators(text)))
    about = {
        entity: "\n".join(passage for passage in passages if any(name in passage for name in own))
        for entity, own in names.items()
    }
    for mention in page.mentions:
        written = remove_thousands_separators(mention.written)
        passage = about[mention.entity]
        if passage and written in passage and _stands_alone(written, passage):
            yield mention


def _passages(title: str, text: str) -> Iterator[str]:
    """Yield each row or paragraph under its title and heading. In a snippet, a semicolon ends a row."""
    heading = ""
    for passage in re.split(r"\n|; ", text):
        if passage.startswith("#"):
            heading = passage
        yield f"{title} | {heading} | {passage}"


def _stands_alone(value: str, text: str) -> bool:
    """Return whether the value is in the text other than as a part of a longer number or of a date."""
    return re.search(rf"(?<![\d.-]){re.escape(value)}(?![.-]?\d)", text) is not None
