import hashlib

import pytest

from inspect_widesearch import InputError
from inspect_widesearch.catalog import BENCHMARKS, reference
from inspect_widesearch.catalog.prompts import BUILTIN, load_prompts
from inspect_widesearch.catalog.wide_search import AGENT_FILE
from support.almanac import serve

FILES = [AGENT_FILE, *(BENCHMARKS[name].judge_prompts.file for name in ("wide_search", "deep_wide_search"))]
AGENT, JUDGE, DEEP_JUDGE = (file.path for file in FILES)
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
    DEEP_JUDGE: '''\
def get_entity_acc_llm_as_a_judge_template(question, response, entity):
    prompt = f"""Is {entity} ({{sic}}) in {response}, for {question}? {entity}?"""
    return prompt
primary_key_preprocess_prompt = "Pair {response} with {reference}"
eval_column_prompt = "Mark {response} by {criterion}"
@register_metric_function
def llm_judge_column(response, target, criterion):
    criterion += '要严格。'
    return {f"idx_{idx}": cell for idx, cell in enumerate(response)}
''',
}


@pytest.fixture
def pinned(monkeypatch):
    for file in FILES:
        digest = hashlib.sha256(SOURCES[file.path].encode()).hexdigest()
        monkeypatch.setitem(vars(file), "sha256", digest)


def on_github(end=None):
    return {
        f"/{file.repository}/{file.commit}/{file.path}": ("text/plain", SOURCES[file.path].encode()[:end])
        for file in FILES
    }


def checkout(folder, names=(AGENT, JUDGE), **replacements):
    for name in names:
        source = SOURCES[name]
        (folder / name).parent.mkdir(parents=True)
        for old, new in replacements.items():
            source = source.replace(old, new)
        (folder / name).write_text(source, "utf-8", newline="\r\n")
    return str(folder)


def test_prompts_are_downloaded_once_and_read_without_being_run(pinned, monkeypatch):
    with serve(on_github()) as site:
        monkeypatch.setattr(reference, "GITHUB", site)
        prompts = load_prompts("official")
    assert (prompts.name, prompts.match) == ("official", "Judge {response} by {criterion}")
    assert [prompts.system_prompt(*key) for key in [("single", "en"), ("multi", "zh")]] == [
        "Alone {braces}.",
        "一起。",
    ]
    assert prompts.system_prompt("single", "ko") == BUILTIN.system_prompt("single", "ko")
    assert load_prompts("official") == prompts


@pytest.mark.parametrize("rules", ["official", "deep"])
def test_a_download_that_is_not_the_pinned_file_is_refused(pinned, monkeypatch, rules):
    with serve(on_github(end=-9)) as site:
        monkeypatch.setattr(reference, "GITHUB", site)
        with pytest.raises(InputError, match=r"Checksum mismatch.*prompts=builtin"):
            load_prompts("official", rules)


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


def test_the_deep_rules_get_their_own_judge_and_widesearchs_agent(pinned, monkeypatch):
    with serve(on_github()) as site:
        monkeypatch.setattr(reference, "GITHUB", site)
        prompts = load_prompts("official", "deep")
    assert (prompts.name, prompts.match) == ("official", "Mark {response} by {criterion}")
    assert prompts.entity.format(question="Q", entity="E", response="R") == "Is E ({sic}) in R, for Q? E?"
    assert prompts.strictness == "要严格。"
    assert prompts.system_prompt("multi", "en") == "Together."


def test_a_checkout_of_deepwidesearch_alone_leaves_the_agent_our_prompts(pinned, tmp_path):
    folder = checkout(tmp_path, [DEEP_JUDGE])
    assert (load_prompts(folder, "deep").name, load_prompts(folder).system) == ("official", BUILTIN.system)
    assert load_prompts(folder, "corrected").name.startswith("custom-")


def test_the_deep_rules_refuse_a_checkout_of_widesearch_alone(tmp_path):
    with pytest.raises(InputError, match=r"checkout of github\.com/AIDC-AI/Marco-Search-Agent"):
        load_prompts(checkout(tmp_path), "deep")


def test_our_own_prompts_are_stricter_under_the_deep_rules_alone():
    assert load_prompts("builtin", "deep").strictness
    assert not load_prompts("builtin", "corrected").strictness
