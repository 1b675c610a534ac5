"""`Episode` is one rollout of a training task, with the prompt, tools, budget and texts of an eval."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urljoin

import anyio

from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.catalog.prompts import BUILTIN
from inspect_widesearch.catalog.prompts.loop import GO_ON, LAST_CALL, most_plain_replies
from inspect_widesearch.catalog.synthetic_wide_search import SYNTHETIC_WIDE_SEARCH
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import Grade, best_table, grade_by_rule, has_table
from inspect_widesearch.grading.tables.escapes import unescape
from inspect_widesearch.synthetic import synthetic_web, world_named
from inspect_widesearch.synthetic.route import answer_from, shortest_way
from inspect_widesearch.training.calls import SUBMIT, BadCallError, Tool
from inspect_widesearch.training.messages import Message, ToolCall, as_message, calls_of, reply_with, text_of
from inspect_widesearch.training.rewards import grounded_reward, share_found
from inspect_widesearch.training.web_tools import WebTools
from inspect_widesearch.web import WebError
from inspect_widesearch.web.reader.links import LINK_URL

Answer = str | Sequence[Any] | None


class Episode:
    """One rollout of a task that `training_tasks` listed. It needs no closing.

    Every method works in plain code, in any thread and inside a running event loop. The task's web is written
    at the first call, and episodes of the same task share it.
    """

    def __init__(self, task: str) -> None:
        is_generated = isinstance(task, str) and task.startswith("synthetic:")
        world = world_named(task) if is_generated else None
        if world is None or world.split is None:
            raise InputError(f'Episode takes the row["task"] of a row of training_tasks, not {task!r:.200}.')
        self.task = task
        self._web = synthetic_web(world)
        (self._task,) = self._web.world.tasks.values()
        (self.problem,) = self._web.world.problems
        self._web_tools = WebTools(self._web, self._task)
        self._notice = self._web_tools.budget.notice(self.problem.language)
        self._tools = {
            told.name: Tool(told) for told in (self._web.fetch_tool, self._web.search_tool, SUBMIT)
        }
        self._calling = threading.Lock()
        self._in_order = anyio.Lock()
        self._written: list[str] = []
        """The texts that the model has submitted or written, among which its answer is."""
        self._steps = 0
        self._plain_replies: list[str] = []
        """The replies in a row, up to now, that had no tool call."""
        self._is_last_call = False
        self.done = False
        """Whether the rollout has ended, as it does when the model calls `submit`."""

    @property
    def prompt(self) -> list[Message]:
        """The system prompt and the question, as a new list of chat messages."""
        return [
            {"role": "system", "content": BUILTIN.system_prompt("single", self.problem.language)},
            {"role": "user", "content": f"{self.problem.question}\n\n{self._notice}"},
        ]

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The schemas of `fetch`, `web_search` and `submit`, in OpenAI's form."""
        return [tool.in_openai_form() for tool in self._tools.values()]

    @property
    def calls_left(self) -> int:
        return self._web_tools.budget.left

    def call(self, name: str, arguments: Mapping[str, Any] | str) -> str:
        """Run one of the model's tool calls, and return the text that an eval would show the model.

        `arguments` may be the JSON that the model wrote. A mistake of the model's is never raised: its text
        begins with `Error: `.
        """
        try:
            if not isinstance(name, str) or name not in self._tools:
                raise BadCallError(f"Tool {name!s:.200} not found")
            checked = self._tools[name].checked(arguments)
            with self._calling:
                text = self._submit(**checked) if name == SUBMIT.name else self._web_tools.run(name, checked)
        except (BadCallError, WebError) as error:
            text = f"Error: {error}"
        return remove_lone_surrogates(text)

    def step(self, reply: object) -> list[Message]:
        """Act on one of the model's chat messages as an eval does, and return the messages that follow it.

        Those are the results of its calls, and any words that urge the model on or ask for its answer.
        """
        reply = as_message(reply)
        if self.done:
            return []
        self._steps += 1
        self._written += reversed(list(self._texts_of(reply)))
        if self._is_last_call:
            self.done = True
            return []
        calls = calls_of(reply)
        following = [
            {"role": "tool", "tool_call_id": call.id, "content": self.call(call.name, call.arguments)}
            for call in calls
        ]
        self._plain_replies = [] if calls else [*self._plain_replies, unescape(text_of(reply)).text]
        if len(self._plain_replies) >= most_plain_replies(any(map(has_table, self._plain_replies))):
            self.done = True
        if self.done:
            return following
        if not self.calls_left or self._steps >= SYNTHETIC_WIDE_SEARCH.max_steps:
            self._is_last_call = True
            return [*following, {"role": "user", "content": LAST_CALL}]
        return following or [{"role": "user", "content": GO_ON}]

    def grade(self, answer: Answer = None) -> Grade:
        """Compare an answer with the gold, cell by cell. It takes the same answers as `reward`."""
        if answer is None:
            latest_first = self._written[::-1]
        elif isinstance(answer, list | tuple):
            latest_first = [text for message in answer[::-1] for text in self._texts_of(as_message(message))]
        elif isinstance(answer, str):
            latest_first = [answer]
        else:
            raise InputError(f"An answer is a text or a list of chat messages, not {answer!r:.200}.")
        texts = [unescape(text).text for text in latest_first]
        return grade_by_rule(self.problem, best_table(texts, self.problem) or "")

    def reward(self, answer: Answer = None, *, grounded: bool = False, discovery: float = 0.0) -> float:
        """Return the answer's item F1, which is the score that an eval gives it.

        Args:
            answer: The model's answer, or the rollout's messages. By default it is what the model has
                submitted, or has written in a reply that `step` was given.
            grounded: Let a value earn only if a call showed it, and make a wrong value worse than `N/A`.
                This reward lies between -1 and 1.
            discovery: The part of the reward, from 0 to 1, that is paid for the share of the gold's cells
                that the calls brought up. The answer earns the rest.
        """
        if not isinstance(discovery, int | float) or not 0 <= discovery <= 1:
            raise InputError(f"discovery must be a number from 0 to 1, not {discovery!r}.")
        grade = self.grade(answer)
        if not grounded and not discovery:
            return grade.metrics["item_f1"]
        with self._calling:
            shown = self._web_tools.shown.cells()
        for_answer = grounded_reward(grade, shown) if grounded else grade.metrics["item_f1"]
        return for_answer + discovery * (share_found(shown) - for_answer)

    def demonstration(self) -> list[Message]:
        """Return a solved episode as chat messages in OpenAI's form, from the prompt to the `submit` call.

        Each call uses only words and links that the messages before it show. This episode stays as it is.
        """
        route = shortest_way(self._task, self._web.in_language(self.problem.language))
        if route.calls >= self._task.max_calls:
            raise InputError(
                f"{self.task} has no demonstration: the way that was found takes {route.calls} of its "
                f"{self._task.max_calls} calls. Leave this task out, or raise the setting `budget`."
            )
        solver = Episode(self.task)
        messages = self.prompt
        link_to: dict[str, str] = {}
        for step in route.steps:
            calls = []
            for number, (name, arguments) in enumerate(step, len(messages)):
                if "url" in arguments:
                    arguments = {"url": link_to.get(arguments["url"], arguments["url"])}
                calls.append(ToolCall(f"call_{number}", name, self._tools[name].with_defaults(arguments)))
            reply = reply_with(calls)
            results = solver.step(reply)
            messages += [reply, *results]
            # A page with many links writes them relative to itself, and the agent has seen only that form.
            for (_, arguments), result in zip(step, results, strict=False):
                link_to |= {
                    urljoin(arguments.get("url", ""), link): link
                    for link in LINK_URL.findall(result["content"])
                }
        answer = answer_from(self._task, route.pages)
        return [*messages, reply_with([ToolCall(f"call_{len(messages)}", SUBMIT.name, {"answer": answer})])]

    async def acall(self, name: str, arguments: Mapping[str, Any] | str) -> str:
        """Do what `call` does in a thread, so that writing a large web does not hold up the event loop."""
        async with self._in_order:
            return await anyio.to_thread.run_sync(self.call, name, arguments)

    async def astep(self, reply: object) -> list[Message]:
        """Do what `step` does in a thread."""
        async with self._in_order:
            return await anyio.to_thread.run_sync(self.step, reply)

    async def areward(
        self, answer: Answer = None, *, grounded: bool = False, discovery: float = 0.0
    ) -> float:
        """Do what `reward` does in a thread."""
        return await anyio.to_thread.run_sync(
            partial(self.reward, answer, grounded=grounded, discovery=discovery)
        )

    def _submit(self, answer: str) -> str:
        if not self.done:
            self._written.append(answer)
            self.done = True
        return answer

    def _texts_of(self, message: Mapping[str, Any]) -> Iterator[str]:
        """Yield what a reply passed to `submit`, even in a call that is refused, and then its own words."""
        if message.get("role", "assistant") != "assistant":
            return
        for call in calls_of(message):
            if call.name == SUBMIT.name:
                with suppress(BadCallError):
                    values = self._tools[SUBMIT.name].by_name(call.arguments).values()
                    yield from (value for value in values if isinstance(value, str))
        yield text_of(message)
