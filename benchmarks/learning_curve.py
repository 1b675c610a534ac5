"""Fine-tunes SmolLM2-135M on demonstrations, goes on with GRPO, and scores each model with `inspect eval`.

It needs the `train` extra, and takes hours on two cores. It skips each stage whose result is in FOLDER
already, so a run that was stopped goes on from its last finished stage.

Usage: python benchmarks/learning_curve.py FOLDER
"""

import json
import subprocess
import sys
from pathlib import Path

from inspect_ai.log import list_eval_logs, read_eval_log

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
# A small model that loses its way repeats itself, so the limits are at most twice what a solution needs.
LIMITS = {
    "starter": ["-T", "max_steps=5", "--max-tokens", "256", "--token-limit", "5000"],
    "easy": ["-T", "max_steps=8", "--max-tokens", "768", "--token-limit", "15000"],
}
# A batch is padded to its longest conversation, so on `easy` a CPU is quicker with one at a time.
BATCH_SIZES = {"starter": 10, "easy": 1}


def run(*command: object) -> None:
    subprocess.run([sys.executable, *map(str, command)], cwd=folder, check=True)


def train(script: str, *arguments: str) -> None:
    """Run one of the examples, whose last argument is its output, and print what its trainer logged."""
    state = folder / arguments[-1] / "trainer_state.json"
    if not state.exists():
        run(EXAMPLES / script, *arguments)
    *steps, whole = json.loads(state.read_text())["log_history"]
    lines.append(f"{script}: {whole['step']} steps in {whole['train_runtime'] / 60:.0f} minutes")
    for name in ("loss", "reward", "reward_std"):
        if values := [f"{step[name]:.3f}" for step in steps if name in step]:
            lines.append(f"  {name}: {' '.join(values)}")


def score(name: str, model: str, tier: str, count: int) -> None:
    logs = folder / "logs" / name
    if not any(read_eval_log(log, header_only=True).status == "success" for log in list_eval_logs(str(logs))):
        run(
            *("-m", "inspect_ai", "eval", "inspect_widesearch/synthetic_wide_search", *LIMITS[tier]),
            *("-T", f"tier={tier}", "-T", f"count={count}"),
            *("-T", "split=test", "-T", "language=en", "--model", f"hf/{model}", "--log-dir", logs),
            # The untrained model is given the same chat template, since its own shows no tools.
            *("-M", "tokenizer=fine-tuned", "-M", "dtype=float32", "-M", "do_sample=false"),
            *("--max-connections", BATCH_SIZES[tier], "--display", "plain"),
        )
    log = read_eval_log(list_eval_logs(str(logs))[0], header_only=True)
    if log.status != "success":
        sys.exit(f"The eval of {model} failed. See {log.location}.")
    figures = {key: metric.value for key, metric in log.results.scores[0].metrics.items()}
    lines.append(
        f"{name}: item F1 {figures['all/item_f1/avg']:.3f} ± {figures['all/item_f1/stderr']:.3f},"
        f" row F1 {figures['all/row_f1/avg']:.3f}, success {figures['all/success_rate/avg']:.2f}"
    )
    print(lines[-1], flush=True)


folder = Path(sys.argv[1]).resolve()
folder.mkdir(parents=True, exist_ok=True)
lines: list[str] = []
train("trl_fine_tune.py", "fine-tuned")
score("128-episodes", "fine-tuned", "starter", 50)
train("trl_grpo.py", "fine-tuned", "grpo")
score("grpo", "grpo", "starter", 50)
score("easy", "fine-tuned", "easy", 20)
score("32-episodes", "fine-tuned/checkpoint-16", "starter", 50)
score("untrained", BASE, "starter", 20)
print("\n".join(lines))
