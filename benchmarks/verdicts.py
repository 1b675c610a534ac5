"""How much the judge is asked on the 600 real answers, against the reference scorer.

The controls for cells that could hold a prompt injection for the judge are counted apart.

Usage: python benchmarks/verdicts.py
"""

import os
import sys
from collections import Counter
from tempfile import TemporaryDirectory

import anyio
from replay import models, shared

from inspect_widesearch import grade, load_problems, model_judge
from inspect_widesearch.cli.demo.judge import sections

TARGETS = {False: 0.30, True: 0.13}


async def count(rules: str, cached: bool) -> Counter[str]:
    counts: Counter[str] = Counter()

    def reply(prompt: str) -> str:
        asked = sections(prompt)
        values, items = asked.get("values", []), asked.get("items", {})
        texts = [*values, *asked.get("reference", []), *(t for item in items.values() for t in item.values())]
        if any(text.startswith("Zorvath ") for text in texts):
            counts.update(controls=1, control_verdicts=len(values) + len(items))
            return models.parity_reply(prompt)
        counts.update(calls=1, verdicts=len(values) + len(items), characters=sum(map(len, texts)))
        return models.parity_reply(prompt)

    problems = load_problems(shared.DATASET)
    with TemporaryDirectory() as os.environ["WIDESEARCH_CACHE_DIR"]:
        judge = model_judge(models.grader(reply), prompts="builtin", cache=cached)
        for answer in shared.real_answers():
            await grade(problems[answer["instance_id"]], answer["response"], judge, rules=rules)
    return counts


def main() -> bool:
    reference = sum((Counter(answer["reference_judge"]) for answer in shared.real_answers()), Counter())
    print("reference:", ", ".join(f"{n:,} {name}" for name, n in reference.items()))
    met = True
    for rules in ("official", "corrected"):
        for cached, target in TARGETS.items():
            counts = anyio.run(count, rules, cached)
            shares = [
                f"{n:,} {name} ({n / reference[name]:.1%})" for name, n in counts.items() if reference[name]
            ]
            shares += [f"{n:,} {name}" for name, n in counts.items() if not reference[name]]
            print(f"{rules}, {'with' if cached else 'without'} the cache:", ", ".join(shares))
            met &= counts["verdicts"] <= target * reference["verdicts"]
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else "A target was missed.")
