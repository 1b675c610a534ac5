"""What the harness itself loses: a rule-based agent copies real articles' tables, through `inspect eval`.

The agent is behind a loopback model server, so it reads what a model would. The judge accepts no difference.
The articles are served on this machine, and with --archive also packed into a ZIM file and run twice.

Usage: python benchmarks/copier.py [--image IMAGE] [--archive] [--misses] [--limit TASKS]
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from inspect_ai.log import EvalLog, read_eval_log
from replay import model_server, runs

# isort: split
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.grading import Grade
from support import archives, commands, copier, engine

TARGET, GAP = 0.95, 0.01


def agent(request: dict) -> model_server.Reply:
    results = [model_server.text_of(message) for message in request["messages"] if message["role"] == "tool"]
    tool, arguments = copier.next_call(model_server.question_of(request), results)
    return model_server.calls(tool, **arguments)


def run(folder: Path, *options: str) -> EvalLog:
    logs = mkdtemp(dir=folder)
    flags = [part for option in ("rules=corrected", *options) for part in ("-T", option)]
    command = commands.eval_command(folder / "data", *flags, "--epochs", "1", "--log-dir", logs)
    with model_server.model_server(agent, model_server.judging(copier.unforgiving)) as server:
        server.env["WIDESEARCH_CACHE_DIR"] = str(folder / "cache")
        output = commands.finish([*command, "--max-samples", "4"], server, folder)
    log = read_eval_log(next(Path(logs).glob("*.eval")))
    if not log.results or runs.figures(log)["all/trials/unscored"]:
        sys.exit(f"Not every trial was scored:\n{output}")
    return log


def item_f1(name: str, log: EvalLog) -> float:
    figures = runs.figures(log)
    shown = ", ".join(
        f"{key} {figures[f'all/{key}/avg']:.4f}" for key in ("item_f1", "row_f1", "success_rate")
    )
    print(f"{name}: {len(log.samples)} tasks, {shown}", flush=True)
    return figures["all/item_f1/avg"]


def print_misses(log: EvalLog) -> None:
    for sample in log.samples:
        if (score := runs.score_of(sample).value["item_f1"]) < 1:
            grade = Grade.from_json(runs.record_of(sample).grade)
            wrong = [(c.answer, c.gold) for row in grade.matched for c in row if c.verdict != "right"]
            print(f"{sample.id}: {score:.2f}")
            for kind, found in {
                "answer, gold": wrong,
                "missing": grade.missing,
                "extra": grade.extra,
            }.items():
                if found:
                    print(f"  {len(found)} × {kind}: {str(found[:2])[:240]}")


def tool_results(log: EvalLog) -> dict[object, list[str]]:
    return {sample.id: [result.text for result in runs.tool_results(sample)] for sample in log.samples}


def main(folder: Path, asked: argparse.Namespace) -> bool:
    articles = archives.articles()
    pages = {article["title"]: article["html"] for article in articles}
    write_plain(folder / "data", list(filter(None, map(copier.problem_from, articles)))[: asked.limit])
    sandbox = ["sandbox=docker", f"image={asked.image}"] if asked.image else []
    with copier.serve_articles(pages, engine.host_address() if asked.image else "127.0.0.1"):
        log = run(folder, "search=searxng", *sandbox)
    served = item_f1("served", log)
    if asked.misses:
        print_misses(log)
    if not asked.archive:
        return served >= TARGET
    web = f"web={copier.archive_of(folder / 'articles.zim', pages)}"
    first, second = run(folder, web, *sandbox), run(folder, web, *sandbox)
    frozen, repeats = item_f1("archive", first), tool_results(first) == tool_results(second)
    print(
        f"a second run's {sum(map(len, tool_results(second).values()))} tool results are the same: {repeats}"
    )
    return served >= TARGET and abs(frozen - served) <= GAP and repeats


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--image", help="Run in Docker with this image, and not in the local sandbox.")
    parser.add_argument("--archive", action="store_true")
    parser.add_argument("--misses", action="store_true", help="Show what differs from the gold.")
    parser.add_argument("--limit", type=int)
    with TemporaryDirectory() as name:
        sys.exit(not main(Path(name), parser.parse_args()))
