"""Trains a model further with GRPO, in TRL's own loop of tool calls. See docs/train.md."""

import argparse

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from inspect_widesearch import Episode, training_tasks, trl_environment

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="a model that can call tools, such as the one that trl_fine_tune.py saved")
parser.add_argument("output", help="the folder in which to save the model")
parser.add_argument("--steps", type=int, default=24)
args = parser.parse_args()

ROLLOUTS = 4
MAX_TOKENS = 1024  # This counts the tools' results too. It suits `starter`, and `easy` needs 8,000.

# With another seed, these are not the tasks of the demonstrations.
rows = training_tasks(args.steps, tier="starter", language="en", seed=1)
dataset = Dataset.from_list([{**row, "prompt": Episode(row["task"]).prompt} for row in rows])


def item_f1(completions, environments, **_):
    return [each.episode.reward(messages) for messages, each in zip(completions, environments, strict=True)]


has_gpu = torch.cuda.is_available()
config = GRPOConfig(
    args.output,
    max_steps=args.steps,
    max_completion_length=MAX_TOKENS,
    num_generations=ROLLOUTS,
    per_device_train_batch_size=1,
    gradient_accumulation_steps=ROLLOUTS,
    learning_rate=1e-5,
    lr_scheduler_type="constant",
    logging_steps=1,
    save_strategy="no",
    bf16=has_gpu,
    gradient_checkpointing=has_gpu,
    model_init_kwargs={"dtype": "float32"},
)
environment = trl_environment(rows[0]["task"], MAX_TOKENS)
trainer = GRPOTrainer(args.model, item_f1, config, train_dataset=dataset, environment_factory=environment)
trainer.train()
trainer.save_model()
trainer.save_state()
