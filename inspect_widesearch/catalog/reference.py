"""Reads prompts out of a benchmark's reference code. The code is parsed and never run."""

import ast
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.errors import InputError

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class ReferenceFile:
    """This names one Python file on GitHub, pinned by its commit and its hash."""

    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def alternatives(self) -> str:
        return (
            f"Set prompts=FOLDER to a checkout of github.com/{self.repository}, "
            "or prompts=builtin for this package's own."
        )

    def download(self) -> Path:
        """Download the file unless it is cached, and return the folder in which it lies as in a checkout."""
        # This is imported late, because `load_problems` must work without importing Inspect.
        from inspect_ai.util import download

        folder = cache_dir() / "prompts" / self.commit
        url = f"{GITHUB}/{self.repository}/{self.commit}/{self.path}"
        try:
            download(url, self.sha256, folder / self.path, timeout=20)
        except Exception as error:
            raise InputError(
                f"Cannot download the official prompts from {url} ({error}). {self.alternatives}"
            ) from error
        return folder

    def read(self, folder: Path, names: list[str]) -> tuple[list[str], bool]:
        """Return the strings with these names (see `_strings`), and whether the file is the pinned one."""
        try:
            source = (folder / self.path).read_text("utf-8-sig")
            strings = _strings(ast.parse(source))
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(
                f"Cannot read prompts from {folder / self.path} ({error}). {self.alternatives}"
            ) from error
        if absent := [name for name in names if name not in strings]:
            raise InputError(
                f"The prompts in {folder} lack the constants {', '.join(absent)}. {self.alternatives}"
            )
        return [strings[name] for name in names], hashlib.sha256(source.encode()).hexdigest() == self.sha256


@dataclass(frozen=True)
class JudgePrompts:
    """This says where one benchmark's judge prompts are. Its mappings are keyed by `PromptSet`'s fields."""

    file: ReferenceFile
    names: Mapping[str, str]
    """This gives each prompt's name in the file."""
    builtin: Mapping[str, str] = field(default_factory=dict)
    """This gives our own text for the prompts that only this benchmark has."""


def _strings(module: ast.Module) -> dict[str, str]:
    """Return the module's string constants by name, and two kinds of string from inside its functions.

    `FUNCTION()` names the function's first f-string, as a template for `str.format`. `FUNCTION:VARIABLE+=`
    names the constant that the function adds to that variable.
    """
    found = {}
    for statement in module.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text))):
                found[name] = text
            case ast.FunctionDef(name=function):
                for node in ast.walk(statement):
                    match node:
                        case ast.JoinedStr(values=parts):
                            found.setdefault(f"{function}()", "".join(map(_template_part, parts)))
                        case ast.AugAssign(ast.Name(name), ast.Add(), ast.Constant(str(text))):
                            found[f"{function}:{name}+="] = text
    return found


def _template_part(part: ast.expr) -> str:
    if isinstance(part, ast.FormattedValue):
        return f"{{{ast.unparse(part.value)}}}"
    return str(ast.literal_eval(part)).replace("{", "{{").replace("}", "}}")
