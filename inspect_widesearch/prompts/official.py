"""The reference's prompts, read as string constants from its source files, which are never run."""

import ast
import hashlib
from pathlib import Path

from inspect_ai.util import download

from inspect_widesearch.errors import InputError
from inspect_widesearch.paths import cache_dir
from inspect_widesearch.prompts.builtin import BUILTIN, PromptSet

COMMIT = "9825ba7b140b71d81b364793f86dabe4cfed6749"
SOURCE = f"https://raw.githubusercontent.com/ByteDance-Seed/WideSearch/{COMMIT}"
DIGESTS = {
    "src/agent/prompt.py": "1dd4fdc053e85b8314daa79652261d5a7996f3bc2c5d19d80d247c35b3f38fde",
    "src/evaluation/metric_utils.py": "32d73ed5198aa96f1a902d03814d85412a7e6f7dd5c97f281046e9c6de67e8fb",
}

_SYSTEM = {
    ("single", "en"): "default_system_prompt_en",
    ("single", "zh"): "default_system_prompt_zh",
    ("multi", "en"): "multi_agent_default_system_prompt_en",
    ("multi", "zh"): "multi_agent_default_system_prompt_zh",
}
_ALIGN, _MATCH = "primary_key_preprocess_prompt", "eval_column_prompt"
_FIELDS = {_ALIGN: ("response", "reference"), _MATCH: ("criterion", "response")}

_ALTERNATIVES = (
    "Set prompts=FOLDER to a checkout of github.com/ByteDance-Seed/WideSearch, "
    "or prompts=builtin for this package's own."
)


def load_prompts(prompts: str) -> PromptSet:
    """The prompt set named `official` or `builtin`, or the one in a checkout of the reference."""
    if prompts == BUILTIN.name:
        return BUILTIN
    return _read(_download() if prompts == "official" else Path(str(prompts)).expanduser())


def _download() -> Path:
    folder = cache_dir() / "prompts" / COMMIT
    for name, digest in DIGESTS.items():
        try:
            download(f"{SOURCE}/{name}", digest, folder / name, timeout=20)
        except Exception as error:
            raise InputError(
                f"Cannot download the official prompts from {SOURCE}/{name} ({error}). {_ALTERNATIVES}"
            ) from error
    return folder


def _read(folder: Path) -> PromptSet:
    constants: dict[str, str] = {}
    untouched = True
    for name, digest in DIGESTS.items():
        try:
            source = (folder / name).read_text("utf-8-sig")
            constants |= _string_constants(source)
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(
                f"Cannot read prompts from {folder / name} ({error}). {_ALTERNATIVES}"
            ) from error
        untouched &= _digest(source) == digest
    needed = [*_SYSTEM.values(), *_FIELDS]
    if absent := [name for name in needed if name not in constants]:
        raise InputError(f"The prompts in {folder} lack the constants {', '.join(absent)}. {_ALTERNATIVES}")
    for name, fields in _FIELDS.items():
        if not _takes(constants[name], fields):
            raise InputError(
                f"{name} in {folder} must have the fields {{{fields[0]}}} and {{{fields[1]}}} and no others. "
                "Double any other brace."
            )
    return PromptSet(
        name="official" if untouched else f"custom-{_digest(repr([constants[n] for n in needed]))[:12]}",
        system={**BUILTIN.system, **{key: constants[name] for key, name in _SYSTEM.items()}},
        align=constants[_ALIGN],
        match=constants[_MATCH],
    )


def _string_constants(source: str) -> dict[str, str]:
    found = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text))):
                found[name] = text
    return found


def _takes(template: str, fields: tuple[str, ...]) -> bool:
    try:
        filled = template.format(**{field: f"\0{field}" for field in fields})
    except (AttributeError, LookupError, ValueError):
        return False
    return all(f"\0{field}" in filled for field in fields)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
