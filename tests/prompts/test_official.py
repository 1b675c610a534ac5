import hashlib

import pytest

from inspect_widesearch import InputError
from inspect_widesearch.demo.site import serve
from inspect_widesearch.prompts import BUILTIN, load_prompts, official

AGENT, JUDGE = official.DIGESTS
SOURCES = {
    AGENT: """\
raise SystemExit("never run")
default_system_prompt_en = "Alone {braces}."
default_system_prompt_zh = "独自。"
multi_agent_default_system_prompt_en = "Together."
multi_agent_default_system_prompt_zh = "一起。"
""",
    JUDGE: '''\
import not_installed
# primary_key_preprocess_prompt = "An older one"
primary_key_preprocess_prompt = """Align {response} with {reference} as {{}}"""
eval_column_prompt = "Judge {response} by {criterion}"
''',
}


@pytest.fixture
def pinned(monkeypatch):
    monkeypatch.setattr(
        official, "DIGESTS", {n: hashlib.sha256(s.encode()).hexdigest() for n, s in SOURCES.items()}
    )


def checkout(folder, **replacements):
    for name, source in SOURCES.items():
        (folder / name).parent.mkdir(parents=True)
        for old, new in replacements.items():
            source = source.replace(old, new)
        (folder / name).write_text(source, "utf-8", newline="\r\n")
    return str(folder)


def test_prompts_are_downloaded_once_and_read_without_being_run(pinned, monkeypatch):
    with serve({f"/{name}": ("text/plain", source.encode()) for name, source in SOURCES.items()}) as site:
        monkeypatch.setattr(official, "SOURCE", site)
        prompts = load_prompts("official")
    assert (prompts.name, prompts.match) == ("official", "Judge {response} by {criterion}")
    assert [prompts.system_prompt(*key) for key in [("single", "en"), ("multi", "zh")]] == [
        "Alone {braces}.",
        "一起。",
    ]
    assert prompts.system_prompt("single", "ko") == BUILTIN.system_prompt("single", "ko")
    assert load_prompts("official") == prompts


def test_a_download_that_is_not_the_pinned_file_is_refused(pinned, monkeypatch):
    with serve(
        {f"/{name}": ("text/plain", source.encode()[:-9]) for name, source in SOURCES.items()}
    ) as site:
        monkeypatch.setattr(official, "SOURCE", site)
        with pytest.raises(InputError, match=r"Checksum mismatch.*prompts=builtin"):
            load_prompts("official")


def test_a_checkout_is_official_until_it_is_edited(pinned, tmp_path):
    assert load_prompts(checkout(tmp_path / "same")).name == "official"
    assert load_prompts(checkout(tmp_path / "edited", Judge="Grade")).name.startswith("custom-")


@pytest.mark.parametrize(
    ("replacements", "message"),
    [
        ({"eval_column_prompt": "renamed"}, "lack the constants eval_column_prompt"),
        ({"criterion": "rubric"}, "must have the fields {criterion} and {response}"),
        ({"import": "import ("}, "Cannot read prompts from .*metric_utils.py"),
    ],
)
def test_a_broken_checkout_is_refused_with_the_reason(tmp_path, replacements, message):
    with pytest.raises(InputError, match=message):
        load_prompts(checkout(tmp_path, **replacements))
