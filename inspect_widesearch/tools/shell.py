"""Inspect's bash tool, kept from the host's keys and honest about a lost sandbox."""

import errno
import shlex

from inspect_ai.tool import ToolDef, ToolError, ToolResult, bash
from inspect_ai.util import SandboxUnavailableError

from inspect_widesearch.errors import ToolServiceError

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
NETWORK_VARIABLES = (*_PROXIES, *map(str.lower, _PROXIES), "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE")
"""What a process on the host needs of its environment to reach the web."""

# The shell expands these, so that their values stay out of the command, which is logged.
_BARE_ENVIRONMENT = " ".join(f'${{{name}+"{name}=${name}"}}' for name in ("PATH", "LANG", *NETWORK_VARIABLES))


def bash_tool(sandbox_type: str, timeout: int) -> ToolDef:
    plain = ToolDef(bash(timeout=timeout))

    async def execute(command: str) -> ToolResult:
        if sandbox_type == "local":
            command = f'exec env -i HOME="$PWD" {_BARE_ENVIRONMENT} bash -c {shlex.quote(command)}'
        try:
            result: ToolResult = await plain.tool(command=command)
        except SandboxUnavailableError as error:
            # Inspect would tell the model and go on, and the table of an agent without tools would be scored.
            raise ToolServiceError(f"The sandbox is gone: {error}") from None
        except UnicodeEncodeError:
            raise ToolError("The command holds a character that is not valid Unicode.") from None
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            raise ToolError("The command is too long. Split it into several.") from None
        return result

    return ToolDef(
        execute, plain.name, plain.description, plain.parameters, parallel=plain.parallel, viewer=plain.viewer
    )
