"""Runs examples/trl_grpo.py with a scripted model, which solves the task in every second rollout.

Only the sampling of tokens is replaced. TRL still renders the prompt, parses the calls, runs the tools and
takes a gradient step. test_trl.py runs this file in an environment that has TRL.
"""

import json
import runpy
import sys

from trl import GRPOTrainer

from inspect_widesearch import Episode

OPENING = "<|im_start|>assistant\n"
END = "<|im_end|>"


def scripted(trainer, prompt_ids, images, num_generations):
    tokenizer = trainer.processing_class
    episode = Episode(trainer.environments[0].episode.task)
    solved = tokenizer.apply_chat_template(episode.demonstration(), tools=episode.tools, tokenize=False)
    replies = []
    for number, ids in enumerate(prompt_ids):
        prompt = tokenizer.decode(ids)
        # GRPO must show the very text of the fine-tuning, and ask for nothing after `submit`.
        assert solved.startswith(prompt) and prompt.endswith(OPENING), prompt
        reply = solved.removeprefix(prompt).partition(END)[0]
        if "submit" in reply and number % 2:
            reply = "I give up."
        replies.append(tokenizer.encode(reply + END))
    return replies, None, None


GRPOTrainer._generate_single_turn = scripted
sys.argv = sys.argv[1:]
trainer = runpy.run_path(sys.argv[0])["trainer"]
print(json.dumps(trainer.state.log_history[0]))
