"""Writes the logs of the six real runs in ../shared: python benchmarks/report_real_runs.py FOLDER

The judge repeats the verdicts that GPT-4.1 gave, which are model-labelled. A scripted judge answers the
questions that have no record. Each answer carries the search hits that its agent was shown.
"""

import json
import lzma
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import click
from inspect_ai.model import ChatMessage, ModelAPI, ModelOutput, ModelUsage, modelapi
from replay import shared

from inspect_widesearch import load_problems
from inspect_widesearch.cli import main as widesearch

sys.path.insert(0, str(shared.SHARED / "tools"))

from recorded_judge import RecordedJudge
from scripted_judge import fold

from inspect_widesearch.cli.demo.judge import sections


@cache
def gold_texts() -> dict[str, set[str]]:
    return {
        task: {fold(text) for row in (*problem.gold, [c.name for c in problem.columns]) for text in row}
        for task, problem in load_problems(shared.DATASET).items()
        if problem.language == "en"
    }


async def verdicts_of(task: str, asked: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    """How many of the questions have no record under this task, and the verdicts."""
    judge = RecordedJudge(task)
    if "values" in asked:
        verdicts = await judge.align(asked["values"], asked["reference"])
    else:
        pairs = [(item["response"], item["target"]) for item in asked["items"].values()]
        verdicts = dict(zip(asked["items"], map(int, await judge.match(pairs, "")), strict=True))
    return judge.unrecorded, verdicts


class Recorded(ModelAPI):
    """The verdicts are recorded by task, which a prompt does not name. It is the one whose gold is quoted."""

    async def generate(self, input: list[ChatMessage], *_: Any, **__: Any) -> ModelOutput:
        asked = sections(input[-1].text)
        quoted = set(map(fold, asked.get("reference") or [i["target"] for i in asked["items"].values()]))
        held = {task: len(quoted & texts) for task, texts in gold_texts().items()}
        most = max(held.values())
        replies = [await verdicts_of(task, asked) for task in held if held[task] == most]
        verdicts = min(replies, key=lambda reply: reply[0])[1]
        output = ModelOutput.from_content(self.model_name, f"```json\n{json.dumps(verdicts)}\n```")
        output.usage = ModelUsage()
        return output


def answers() -> Iterator[dict[str, Any]]:
    replies = {(real["run"], real["instance_id"]): real["response"] for real in shared.real_answers()}
    with lzma.open(shared.SHARED / "data/trials/shown.jsonl.xz", "rt", encoding="utf-8") as lines:
        for trial in map(json.loads, lines):
            reply = replies[trial["run"], trial["instance_id"]]
            hits = [f"{n}. {h['title']}\n{h['url']}\n{h['text']}" for n, h in enumerate(trial["hits"], 1)]
            messages = [
                *({"role": "tool", "content": hit} for hit in hits),
                {"role": "assistant", "content": reply},
            ]
            yield {
                "run": trial["run"],
                "instance_id": trial["instance_id"],
                "response": reply,
                "messages": messages,
            }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "answers.jsonl"
    with file.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(answer) + "\n" for answer in answers())
    modelapi("recorded")(lambda: Recorded)
    os.environ["WIDESEARCH_CACHE_DIR"] = str(folder / "cache")
    options = {
        "data": shared.DATASET,
        "grader": "recorded/gpt-4.1",
        "prompts": "builtin",
        "log-dir": folder / "logs",
    }
    widesearch(["score", str(file), *(f"--{name}={value}" for name, value in options.items())])


if __name__ == "__main__":
    main()
