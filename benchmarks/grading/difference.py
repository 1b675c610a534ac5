"""How far `official` and `corrected` differ on the 600 real answers, with the scripted judge."""

import asyncio
from statistics import mean

from inputs import TimedJudge, parser, real_answers

from inspect_widesearch import grade, load_problems

RULES = ("official", "corrected")


async def main(shared):
    problems, answers, judge = (
        load_problems(shared / "data/widesearch"),
        real_answers(shared),
        TimedJudge(shared),
    )
    grades = [
        [await grade(problems[answer["instance_id"]], answer["response"], judge, rules=r) for r in RULES]
        for answer in answers
    ]
    print(f"{'':14}{'official':>10}{'corrected':>10}{'higher':>8}{'lower':>8}")
    for metric in ("success_rate", "row_f1", "item_f1"):
        before, after = ([pair[side].metrics[metric] for pair in grades] for side in (0, 1))
        changes = [round(new - old, 9) for old, new in zip(before, after, strict=True)]
        higher, lower = sum(change > 0 for change in changes), sum(change < 0 for change in changes)
        print(f"{metric:14}{mean(before):10.4f}{mean(after):10.4f}{higher:8}{lower:8}")

    ranked = sorted(zip(changes, answers, grades, strict=True), key=lambda entry: entry[0])
    print("\nLargest changes of item F1, with the first note under `official`:")
    for change, answer, (official, _) in ranked[:5] + ranked[-10:]:
        print(f"{change:+.2f} {answer['instance_id']} {answer['run']}: {''.join(official.notes[:1])[:110]}")


if __name__ == "__main__":
    asyncio.run(main(parser(__doc__).parse_args().shared))
