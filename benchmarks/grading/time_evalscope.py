"""Prints the CPU seconds that EvalScope takes over the real answers. `speed.py` runs it in its own venv.

It calls the adapter's scoring hooks in the order in which EvalScope does. Prompts are never built and
replies never validated, since that is work on the judge's behalf.
"""

import asyncio
import json
import time
from importlib.metadata import version
from types import SimpleNamespace

from evalscope.benchmarks.wide_search import wide_search_adapter
from inputs import TimedJudge, parser, real_answers


async def score(adapter, context, judge):
    verdicts = [await decide(case, adapter, context, judge) for case in adapter._build_cases(context)]
    for stage in (1, 2):
        cases = adapter._expand_cases(stage, verdicts, context)
        verdicts += [await decide(case, adapter, context, judge) for case in cases]
    return adapter._reduce_verdicts(verdicts, context).value


async def decide(case, adapter, context, judge):
    asked = case.metadata
    if asked.get("kind") == "column_score":
        pairs = [(str(pair["response"]), str(pair["target"])) for pair in asked["response"].values()]
        scores = dict(zip(asked["response"], await judge.match(pairs, ""), strict=True))
        value = SimpleNamespace(model_dump=lambda: scores)
    else:
        if not asked:
            session = adapter._session(context)
            asked = {"response": session.response_df.columns, "reference": session.required_columns}
        values, reference = ([str(text) for text in asked[side]] for side in ("response", "reference"))
        value = SimpleNamespace(mapping=await judge.align(values, reference))
    return SimpleNamespace(case_id=case.case_id, value=value)


def context_of(answer, task, dataset):
    return SimpleNamespace(
        filtered_prediction=answer["response"],
        reference=(dataset / f"widesearch_gold/{task['instance_id']}.csv").read_text("utf-8-sig"),
        task_state=SimpleNamespace(metadata={"evaluation": json.loads(task["evaluation"])}),
    )


async def main(shared):
    dataset = shared / "data/widesearch"
    with (dataset / "widesearch.jsonl").open(encoding="utf-8") as lines:
        tasks = {task["instance_id"]: task for task in map(json.loads, lines)}
    contexts = [context_of(answer, tasks[answer["instance_id"]], dataset) for answer in real_answers(shared)]
    adapter = object.__new__(wide_search_adapter.WideSearchAdapter)
    wide_search_adapter._column_score_model = lambda size: wide_search_adapter._MappingVerdict
    judge, scores = TimedJudge(shared), []
    start = time.process_time()
    for context in contexts:
        scores.append((await score(adapter, context, judge))["item_f1"])
    seconds = time.process_time() - start - judge.seconds
    name = f"EvalScope {version('evalscope')}"
    print(json.dumps({"name": name, "seconds": seconds, "item_f1": sum(scores) / len(scores)}))


if __name__ == "__main__":
    asyncio.run(main(parser(__doc__).parse_args().shared))
