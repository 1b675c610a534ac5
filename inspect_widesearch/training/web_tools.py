"""Runs an episode's calls of web_search and fetch within its budget, and notes what they show."""

from collections.abc import Coroutine
from typing import Any, TypeVar

from inspect_widesearch.synthetic import SyntheticWeb
from inspect_widesearch.synthetic.task import Task
from inspect_widesearch.training.shown import Shown
from inspect_widesearch.web import Session, WebError
from inspect_widesearch.web.budget import CallBudget, OverBudgetError

T = TypeVar("T")


class WebTools:
    def __init__(self, web: SyntheticWeb, task: Task) -> None:
        self._web = web
        self._language = task.words.language
        self._session = Session(web)
        self.budget = CallBudget(task.max_calls)
        self.shown = Shown(task)

    def run(self, name: str, arguments: dict[str, Any]) -> str:
        """Return a call's text, or raise WebError. Every call counts, since this web never fails."""
        if not self.budget.left:
            raise OverBudgetError
        self.budget.used += 1
        try:
            return self._text_of(name, arguments) + self.budget.note()
        except WebError as error:
            raise WebError(f"{error}{self.budget.note()}", error.cause) from None

    def _text_of(self, name: str, arguments: dict[str, Any]) -> str:
        pages = self._web.in_language(self._language)
        is_fetch = name == self._web.fetch_tool.name
        tool = self._session.fetch_result if is_fetch else self._session.search_result
        result = _result_of(tool(**arguments))
        asks_for_page = is_fetch and not arguments.get("find") and not arguments.get("start_index")
        for url, _, start, end in result.excerpts:
            page = pages.at(url)
            assert page is not None
            # A page that was cut short is followed by a note.
            if asks_for_page and end == len(result.text):
                self.shown.add_whole(page)
            else:
                self.shown.add_part(page, result.text[start:end])
        return result.text


def _result_of(call: Coroutine[Any, Any, T]) -> T:
    """Run a call on a web whose pages are written. It waits for nothing, and so needs no event loop."""
    try:
        call.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    call.close()
    raise AssertionError("a call on a generated web waited")
