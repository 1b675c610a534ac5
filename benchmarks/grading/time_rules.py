"""Prints the CPU seconds that one rule set takes over the real answers. `speed.py` runs it."""

import asyncio
import json
import time

from inputs import TimedJudge, parser, real_answers

from inspect_widesearch import grade, load_problems


async def main(shared, rules):
    problems, answers = load_problems(shared / "data/widesearch"), real_answers(shared)
    judge, scores = TimedJudge(shared), []
    start = time.process_time()
    for answer in answers:
        result = await grade(problems[answer["instance_id"]], answer["response"], judge, rules=rules)
        scores.append(result.metrics["item_f1"])
    seconds = time.process_time() - start - judge.seconds
    print(json.dumps({"name": rules, "seconds": seconds, "item_f1": sum(scores) / len(scores)}))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--rules", default="official")
    asyncio.run(main(**vars(arguments.parse_args())))
