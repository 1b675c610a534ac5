"""Defines the signs that a text comes from an answer key, and lists those that all benchmarks share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LeakSign:
    name: str
    word: str
    """A text that lacks this lower-case word is ruled out quickly, before the pattern is tried."""
    pattern: str
    """This regular expression is searched for without regard to case."""
    is_url: bool = False


SLASH = r"(?:\\?/|%2f)"
"""This matches a slash as it is written plainly, in JSON, and in a query string."""

_HOSTS = (
    r"huggingface\.co|hf\.co|hf-mirror\.com|hf:|modelscope\.(?:cn|ai)|github(?:usercontent)?\.com|gitee\.com"
    r"|jsdelivr\.net|github\.io"
)
ON_A_HUB = rf"(?:{_HOSTS})(?:{SLASH}[\w.-]{{0,60}}){{0,4}}?{SLASH}"
"""This matches a URL on a site that hosts repositories, up to where a repository's name may start."""


def known_copy(word: str, pattern: str) -> LeakSign:
    return LeakSign("a known copy of the dataset", word, pattern, is_url=True)


SHARED_SIGNS = (
    # Forks and mirrors keep the name, so any repository named for one of the benchmarks counts.
    known_copy(
        "search",
        rf"{ON_A_HUB}(?:(?:[\w.-]{{0,60}}[_.-])?(?<!world[_-])(?:deep)?widesearch"
        r"|(?:deep[_-]?)?wide[_-]search(?![_-]for)|marco-(?:search-agent|deepresearch))"
        rf"|(?:bytedance-(?:seed|community)|minbyul|minstar|aidc-ai|ath-maas){SLASH}(?:ko-|deep)?widesearch"
        rf"|openrouterteam{SLASH}search-benchmarks|widesearch-seed\.github\.io",
    ),
    # Any task can run a folder in any layout, so the layouts' signs are shared too.
    LeakSign("a gold file's name", "widesearch", r"widesearch_gold|widesearch\.jsonl"),
    LeakSign("an instance id", "ws_", r"(?<![a-z0-9])ws_(?:en|zh)_\d{3}(?!\d)"),
    LeakSign("the evaluation spec", "unique_columns", r"eval_pipeline(?=\\*[\"']+\s*:)"),
    LeakSign("the evaluation spec", "key_columns", r"answer_set(?=\\*[\"']+\s*:)"),
    LeakSign("a sealed record", "difficulty_tier", r"canary(?=\\*[\"']+\s*:)"),
)
