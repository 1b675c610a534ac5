"""What honest, lazy and cheating policies earn under each reward, as the table in docs/train.md.

Usage: PYTHONPATH=tests python benchmarks/rewards.py [TIER] [TASKS]
"""

import sys
from statistics import mean

from inspect_widesearch import Episode, training_tasks
from inspect_widesearch._util.text import markdown_table
from support.policies import POLICIES

REWARDS = {
    "Item F1": {},
    "`grounded=True`": {"grounded": True},
    "With `discovery=0.2` too": {"grounded": True, "discovery": 0.2},
}

tier = sys.argv[1] if sys.argv[1:] else "easy"
rows = training_tasks(int(sys.argv[2]) if sys.argv[2:] else 60, tier=tier)
table = []
for name, policy in POLICIES.items():
    played = [(episode, policy(episode)) for episode in (Episode(row["task"]) for row in rows)]
    means = [mean(episode.reward(answer, **kind) for episode, answer in played) for kind in REWARDS.values()]
    table.append([name, *(f"{value:.2f}" for value in means)])
print(markdown_table(["A policy that", *REWARDS], table))
