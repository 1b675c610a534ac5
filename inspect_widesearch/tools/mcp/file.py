"""Reads the usual `mcpServers` JSON. The servers run on the host, so their keys stay out of the sandbox."""

import json
import os
import re
import shutil
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl

from inspect_ai.tool import MCPServer, mcp_server_http, mcp_server_sse, mcp_server_stdio
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from inspect_widesearch._util.credentials import keep_secret, keep_url_secret
from inspect_widesearch.errors import InputError

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
# A secret's name is known by its last word: API_KEY and tavilyApiKey match, but KEYWORDS, MAX_TOKENS and
# AUTHOR do not.
_SECRET_NAME = re.compile(
    r"(?:key|api.?keys|token|secret|pass(?:word|wd)?|_pwd|auth|authorization|credentials?|cookie)[\W_\d]*$",
    re.I,
)
# This matches a long run of letters and digits, as in a key or a UUID. It does not match a country, a date
# or a model's name.
_KEY_SHAPE = re.compile(r"(?=[^\s:]{16,}$)(?![/~.]).*?(?:(?=[a-z]*\d)[a-z\d]{10}|[a-z]{24})", re.I)


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["stdio", "http", "streamable-http", "streamable_http", "streamableHttp", "sse"] | None = (
        None
    )
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = Field(None, validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}


def read_mcp_file(file: str) -> dict[str, MCPServer]:
    """Return the file's servers by name, with each `${VARIABLE}` filled in from the environment."""
    try:
        document = json.loads(Path(str(file)).expanduser().read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {file} as UTF-8 JSON without comments: {error}.") from None
    entries = document.get("mcpServers") if isinstance(document, dict) else None
    if not entries or not isinstance(entries, dict):
        raise InputError(
            f'{file} names no servers. Write it as {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.'
        )
    servers = {}
    for name, raw in entries.items():
        disabled = isinstance(raw, dict) and raw.get("disabled") is True
        if not disabled:
            servers[name] = _server(name, raw, f"The MCP server {name!r} in {file}")
    return servers


def _server(name: str, raw: object, subject: str) -> MCPServer:
    unset: list[str] = []
    try:
        entry = _Entry.model_validate(_fill(raw, unset))
    except ValidationError as error:
        # Pydantic's own message would quote the value, which may be a key.
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "entry"
        raise InputError(f"{subject} has a bad {field}: {first['msg']}.") from None
    if unset:
        raise InputError(
            f"{subject} needs {', '.join(dict.fromkeys(unset))}. Set it in the environment or in .env."
        )
    _keep_secrets(entry)
    if entry.command and not entry.url:
        if not shutil.which(entry.command, path=entry.env.get("PATH")) and not entry.cwd:
            raise InputError(f"{subject} runs {entry.command!r}, which is not installed or not on PATH.")
        return mcp_server_stdio(
            name=name, command=entry.command, args=entry.args, env=entry.env, cwd=entry.cwd
        )
    if entry.url and not entry.command:
        connect = mcp_server_sse if entry.type == "sse" else mcp_server_http
        return connect(name=name, url=entry.url, headers=entry.headers, timeout=30)
    raise InputError(f'{subject} must have either a "command" or a "url".')


def _keep_secrets(entry: _Entry) -> None:
    """Mark the entry's keys and passwords as secret, whether or not they came from the environment."""
    named = [*entry.env.items(), *entry.headers.items()]
    # An argument can name a value too: `--api-key VALUE`, `--api-key=VALUE`, or mcp-remote's
    # `--header "Authorization: VALUE"`.
    named += [(flag, value) for flag, value in pairwise(entry.args) if flag.startswith("-")]
    for argument in entry.args:
        if pair := re.match(r"(?P<name>[\w-]+)[=:] *(?P<value>.+)", argument):
            named.append((pair["name"], pair["value"]))
    # A URL can hold a key as its password, as a part of its path, or in its query.
    for text in (entry.url or "", *entry.args, *entry.env.values()):
        if url := re.search(r"\w+://[^/]*(?P<path>[^?]*)\??(?P<query>.*)", text):
            keep_url_secret(url[0])
            keep_secret(filter(_KEY_SHAPE.match, url["path"].split("/")))
            named += parse_qsl(url["query"])
    keep_secret(re.sub("^(?:Bearer|Basic) ", "", value) for name, value in named if _SECRET_NAME.search(name))


def _fill(value: Any, unset: list[str]) -> Any:
    """Return a JSON value with its variables filled in, and add to `unset` those that have no value."""

    def lookup(match: re.Match[str]) -> str:
        name, default = match.groups()
        if found := os.environ.get(name):
            if _SECRET_NAME.search(name) or _KEY_SHAPE.match(found):
                keep_secret([found])
            return found
        if default is None:
            unset.append(name)
            return ""
        return default

    if isinstance(value, dict):
        return {key: _fill(item, unset) for key, item in value.items()}
    if isinstance(value, list):
        return [_fill(item, unset) for item in value]
    return _VARIABLE.sub(lookup, value) if isinstance(value, str) else value
