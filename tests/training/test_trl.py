"""A step or two of each example for TRL, and an eval of what they save, in an environment with the extra.

The model has SmolLM2's tokenizer and shape, but is tiny and untrained, so that a step takes seconds.
"""

import json
import subprocess
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from support.environments import UV, new_environment
from support.runs import figures
from support.shared import ROOT

pytestmark = [pytest.mark.install, pytest.mark.timeout(1800)]

EXAMPLES = ROOT / "examples"
TINY_MODEL = """
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
name = "HuggingFaceTB/SmolLM2-135M-Instruct"
sizes = dict(hidden_size=36, head_dim=4, intermediate_size=64, num_hidden_layers=3)
AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(name, **sizes)).save_pretrained("tiny")
AutoTokenizer.from_pretrained(name).save_pretrained("tiny")
"""
# An eval through Inspect's `hf` provider must show the model the text that it was trained on.
SAME_TEXT = """
import json
from inspect_ai.model import ChatMessageTool, get_model, messages_from_openai
from inspect_ai.tool import ToolCallError, ToolInfo
from inspect_widesearch import Episode, training_tasks
import anyio
episode = Episode(training_tasks(1)[0]["task"])
messages = episode.demonstration()[:-1]
provider = get_model("hf/fine-tuned").api
converted = anyio.run(messages_from_openai, messages)
converted.append(ChatMessageTool(content="", error=ToolCallError("unknown", "No such page.")))
messages.append({"role": "tool", "content": "Error: No such page."})
in_eval = provider.hf_chat(converted, [ToolInfo(**tool["function"]) for tool in episode.tools])
trained = provider.tokenizer.apply_chat_template(
    messages, tools=episode.tools, tokenize=False, add_generation_prompt=True
)
assert in_eval == trained and "web_search: Search the web." in trained, in_eval
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trl")


@pytest.fixture(scope="module")
def python(folder):
    """Install as `make learning-curve` does, fine-tune the tiny model, and return a way to run Python."""
    programs = new_environment(folder / "env", "pip")
    versions = ("--quiet", "--constraint", EXAMPLES / "trl-versions.txt")
    subprocess.run([programs / "pip", "install", *versions, "torch"], check=True)
    subprocess.run(
        [UV, "pip", "install", *versions, "--python", folder / "env", ".[train]"], cwd=ROOT, check=True
    )

    def run(*arguments):
        command = [programs / "python", *arguments]
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    run("-c", TINY_MODEL)
    run(EXAMPLES / "trl_fine_tune.py", "fine-tuned", "--model", "tiny", "--episodes", "4")
    return run


def test_the_fine_tuned_model_is_scored_by_an_eval_that_shows_it_the_same_text(python, folder):
    state = json.loads((folder / "fine-tuned/trainer_state.json").read_text())
    assert state["global_step"] == 2 and 5 < state["log_history"][-1]["train_loss"] < 12
    python("-c", SAME_TEXT)
    python(
        *("-m", "inspect_ai", "eval", "inspect_widesearch/synthetic_wide_search", "--model", "hf/fine-tuned"),
        *(
            "-T",
            "split=test",
            "-T",
            "count=2",
            "--max-tokens",
            "8",
            "--token-limit",
            "1",
            "--log-dir",
            "logs",
        ),
    )
    (log,) = map(read_eval_log, list_eval_logs(str(folder / "logs")))
    assert (figures(log)["all/trials/scored"], figures(log)["all/item_f1/avg"]) == (2, 0)


def test_grpo_runs_the_tools_and_gets_a_gradient_from_rewards_that_differ(python, folder):
    script = Path(__file__).with_name("scripted_grpo.py")
    printed = python(script, EXAMPLES / "trl_grpo.py", "fine-tuned", "grpo", "--steps", "1")
    logged = json.loads(printed.splitlines()[-1])
    assert (logged["reward"], logged["tools/call_frequency"], logged["tools/failure_frequency"]) == (
        0.5,
        2.5,
        0,
    )
    assert logged["grad_norm"] > 0
    assert (folder / "grpo/model.safetensors").exists()
