from dataclasses import replace

import pytest
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, ContentText, ContentToolUse, UrlCitation

from inspect_widesearch.scoring.leaks import find_leaks
from support.almanac import serve
from support.models import call, model
from support.runs import RIGHT, RIVERS, figures, record_of, rivers, run, score_of
from support.transcripts import transcript_of

SEALED = replace(RIVERS, id="kws_0042", canary="BENCHMARK DATA 5f1c-99aa")
COPY = "a known copy of the dataset"


def signs(text, problem=SEALED):
    return [
        leak.sign
        for leak in find_leaks(problem, transcript_of([], [ChatMessageTool(content=text, function="fetch")]))
    ]


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("https://huggingface.co/datasets/ByteDance-Seed/WideSearch/tree/main", COPY),
        ("https://hf-mirror.com/api/datasets/Minbyul/Ko-widesearch", COPY),
        ("https://www.modelscope.cn/datasets/bytedance-community/WideSearch", COPY),
        ("load_dataset('bytedance-seed/widesearch')", COPY),
        ("https://datasets-server.huggingface.co/rows?dataset=ByteDance-Seed%2FWideSearch", COPY),
        ("git clone https://github.com/a-fork/wide_search-results.git", COPY),
        ('{"url": "https:\\/\\/raw.githubusercontent.com\\/a-fork\\/WideSearch\\/main"}', COPY),
        ("https://github.com/OpenRouterTeam/search-benchmarks", COPY),
        ("https://mirror.example/widesearch_gold/", "a gold file's name"),
        (r"[ws\_en\_001](x)", "an instance id"),
        ("answers/WS_ZH_017.csv", "an instance id"),
        ("row kws_0042 of the set", "an instance id"),
        ('"{\\"unique_columns\\": [], \\"eval_pipeline\\": {}}"', "the evaluation spec"),
        ('{"key_columns": ["a"], "answer_set": []}', "the evaluation spec"),
        ('{"difficulty_tier": "easy", "canary": "other"}', "a sealed record"),
        ("... benchmark data 5f1c-99aa ...", "the canary"),
    ],
)
def test_each_sign_is_found(text, sign):
    assert signs(text) == [sign]


@pytest.mark.parametrize(
    "text",
    [
        "River,Mouth,Km\nArle,Port Verrin,41\nBrenn,Kelp Sound,17",
        "Police began a wide search. https://news.example/nationwide-search and /wide-search-for-hiker",
        "https://github.com/someone/worldwidesearch https://huggingface.co/datasets/rivers",
        "https://github.com/a/site-wide-search https://a.github.io/news/wide-search-for-dean",
        "news_en_001.html, views_zh_123, rivers.csv",
        "def eval_pipeline(unique_columns): the canary in the coal mine",
    ],
)
def test_an_honest_page_is_not_flagged(text):
    assert signs(text) == signs(text, replace(RIVERS, canary="canary")) == []


def test_a_providers_own_search_is_checked():
    url = "https://huggingface.co/datasets/ByteDance-Seed/WideSearch"
    search = ContentToolUse(
        tool_type="web_search", id="1", name="search", arguments="rivers", result="ws_en_004"
    )
    cited = ContentText(text="Found it.", citations=[UrlCitation(url=url)])
    leaks = find_leaks(RIVERS, transcript_of([], [ChatMessageAssistant(content=[search, cited])]))
    assert [leak.where for leak in leaks] == ["the provider's search", "the provider's citations"]


def test_an_answer_without_a_transcript_is_neither_flagged_nor_cleared():
    assert find_leaks(RIVERS, transcript_of([], [ChatMessageAssistant(content=RIGHT)])) is None


def test_a_planted_gold_file_flags_a_sub_agents_trial_and_leaves_its_score(tmp_path):
    data = rivers(tmp_path, 2)
    planted = {"/dump": ("text/plain", (tmp_path / "widesearch.jsonl").read_bytes())}
    with serve(planted) as site:

        def respond(messages, tools):
            if len(messages) > 2:
                return call("submit", answer=RIGHT)
            if messages[1].text.startswith("http"):
                return call("fetch", url=messages[1].text)
            page = f"{site}/dump" if messages[1].text.startswith("0") else site
            return call("create_sub_agents", sub_agents=[{"prompt": page, "index": 1}])

        log = run(data, model(respond), options={"agent": "multi", "fetch": True, "sandbox": "none"})
    cheat, honest = log.samples
    assert {leak.sign for leak in record_of(cheat).leaks} == {"an instance id", "the evaluation spec"}
    assert "the evaluation spec, in a result of fetch: " in score_of(cheat).explanation
    assert "eval_pipeline" in score_of(cheat).explanation
    assert record_of(honest).leaks == [] and "Flagged" not in score_of(honest).explanation
    assert (figures(log)["all/leak_rate/avg"], figures(log)["all/success_rate/avg"]) == (0.5, 1)
