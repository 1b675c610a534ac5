"""The CPU time and the peak memory of many episodes at once, each of a world of its own.

Every episode makes its demonstration's calls, one of each episode in turn, and is graded under both rewards.
The calls are worked out beforehand in another process, so that this one starts with no world made.

Usage: python benchmarks/episodes.py [TIER] [EPISODES]
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import zip_longest

from inspect_widesearch import Episode, training_tasks


def calls_that_solve(task: str) -> list[tuple[str, str]]:
    calls = [call for message in Episode(task).demonstration() for call in message.get("tool_calls", ())]
    return [(call["function"]["name"], call["function"]["arguments"]) for call in calls]


if __name__ == "__main__":
    tier = sys.argv[1] if sys.argv[1:] else "starter"
    tasks = [row["task"] for row in training_tasks(int(sys.argv[2]) if sys.argv[2:] else 256, tier=tier)]
    with ProcessPoolExecutor(1) as pool:
        plays = list(pool.map(calls_that_solve, tasks))

    episodes = [Episode(task) for task in tasks]
    ends_of_turns = []
    for turn in zip_longest(*plays):
        for episode, call in zip(episodes, turn, strict=True):
            if call:
                assert not episode.call(*call).startswith("Error: ")
        ends_of_turns.append(time.process_time())
    assert all(episode.reward() == episode.reward(grounded=True) == 1 for episode in episodes)

    # An episode's first call writes its web, and its last one only submits.
    later_calls = sum(len(play) - 2 for play in plays)
    later_seconds = ends_of_turns[-1] - ends_of_turns[0]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    print(f"{len(episodes)} episodes: {time.process_time():.1f} CPU seconds in all, {megabytes:.0f} MB")
    print(f"{later_calls:,} later calls: {later_calls / later_seconds:.0f} a CPU second")
    print(f"The fewest calls to spare: {min(episode.calls_left for episode in episodes)}")
