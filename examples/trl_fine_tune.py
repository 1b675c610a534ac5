"""Fine-tunes a small model on demonstrations, with TRL. See docs/train.md."""

import argparse
import json
from pathlib import Path

import torch
from datasets import Dataset
from torch.nn.functional import cross_entropy
from transformers import AutoTokenizer
from trl import SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen3_template

from inspect_widesearch import Episode, training_tasks

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("output", help="the folder in which to save the model")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--episodes", type=int, default=128)
args = parser.parse_args()

episodes = (Episode(row["task"]) for row in training_tasks(args.episodes, tier="starter", language="en"))
# A dataset would merge the tools' schemas into one, so they go in as JSON.
rows = [{"messages": episode.demonstration(), "tools": json.dumps(episode.tools)} for episode in episodes]

tokenizer = AutoTokenizer.from_pretrained(args.model)
if "tool_call" not in tokenizer.chat_template:
    tokenizer.chat_template = Path(__file__).with_name("chat_template.jinja").read_text()
    tokenizer.response_template = qwen3_template  # This tells GRPO how to read a <tool_call>.


class CpuTrainer(SFTTrainer):
    """On a CPU, TRL works out logits for the pages' tokens too, which is slow and trains nothing."""

    def compute_loss(self, model, inputs, num_items_in_batch, **_):
        targets = inputs.pop("labels")[:, 1:]
        (trained,) = torch.where((targets != -100).any(dim=0))
        logits = model(**inputs, logits_to_keep=trained, use_cache=False).logits
        loss = cross_entropy(logits.flatten(0, 1), targets[:, trained].flatten(), reduction="sum")
        return loss / num_items_in_batch


has_gpu = torch.cuda.is_available()
config = SFTConfig(
    args.output,
    assistant_only_loss=True,
    max_length=None,  # The default of 1,024 tokens would cut off some of the answers.
    num_train_epochs=1,
    per_device_train_batch_size=1,
    gradient_accumulation_steps=2,
    learning_rate=2e-4,
    warmup_steps=4,
    logging_steps=4,
    save_steps=16,
    save_only_model=True,
    bf16=has_gpu,
    gradient_checkpointing=has_gpu,
    model_init_kwargs={"dtype": "float32"},
)
trainer_class = SFTTrainer if has_gpu else CpuTrainer
trainer = trainer_class(args.model, config, train_dataset=Dataset.from_list(rows), processing_class=tokenizer)
if not has_gpu:  # Leaving the lowest third of the layers as it is saves more time.
    body = trainer.model.model
    body.embed_tokens.requires_grad_(False)
    body.layers[: len(body.layers) // 3].requires_grad_(False)
trainer.train()
trainer.save_model()
trainer.save_state()
