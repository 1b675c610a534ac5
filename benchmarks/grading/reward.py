"""`grade` as a reward: what guessing earns on WideSearch's gold, and what a judge-free grade costs."""

import asyncio
import random
import time
from statistics import mean

from inputs import parser, shared_tool

from inspect_widesearch import grade, load_problems
from inspect_widesearch.authoring.tables import labels, markdown_table

FORMS = ("{wrong}", "{right}; {wrong}", "{wrong}; {right}", "{right} or {wrong}", "{right}, {wrong}")


def guessed(problem, form):
    """The first 20 gold rows. Each cell outside the key is `form`, whose wrong values are other rows'."""
    chance, rows = random.Random(0), problem.gold[:20]

    def cell(row, c):
        wrong = chance.choice([r[c] for r in rows if r[c] != row[c]] or ["0"])
        return row[c] if c in problem.key_indexes else form.format(right=row[c], wrong=wrong)

    return markdown_table(labels(problem), [[cell(row, c) for c in range(len(row))] for row in rows])


async def main(shared):
    problems, judge = load_problems(shared / "data/widesearch"), shared_tool(shared, "scripted_judge")
    for form in FORMS:
        grades = [await grade(p, guessed(p, form), judge.ScriptedJudge()) for p in problems.values()]
        print(f"{form:20} item precision {mean(g.metrics['item_precision'] for g in grades):.3f}")

    problem, counting = problems["ws_en_001"], judge.ScriptedJudge()
    junk = [[f"junk {n}"] * len(problem.columns) for n in range(4_900)]
    await grade(problem, markdown_table(labels(problem), junk), counting)
    print(f"4,900 junk rows: {counting.verdicts} values sent to the judge")

    small = [p for p in load_problems("synthetic:7").values() if len(p.gold) <= 40]
    chance = random.Random(0)
    for label in ("first", "second"):
        rows = [
            [[c if chance.random() < 0.8 else f"{chance.random():.4}" for c in r] for r in p.gold]
            for p in small
        ]
        answers = [markdown_table(labels(p), own) for p, own in zip(small, rows, strict=True)]
        start = time.process_time()
        for problem, answer in zip(small, answers, strict=True):
            await grade(problem, answer)
        each = (time.process_time() - start) / len(small) * 1000
        print(f"{len(small)} synthetic tasks of up to 40 rows, {label} answer to each: {each:.1f} CPU ms")


if __name__ == "__main__":
    asyncio.run(main(parser(__doc__).parse_args().shared))
