"""The bash tool. It keeps the host's keys from a local command, and tells who broke a sandbox."""

import errno
import shlex

from inspect_ai.tool import ToolDef, bash
from inspect_ai.util import SandboxUnavailableError, sandbox

from inspect_widesearch._util.credentials import hide_secrets, keep_proxies_secret
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.sandbox import container_name, require_running

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
NETWORK_VARIABLES = (*_PROXIES, *map(str.lower, _PROXIES), "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE")
"""What a process on the host needs of its environment to reach the web."""

# The shell expands these, so that their values stay out of the command, which is logged.
_BARE_ENVIRONMENT = " ".join(f'${{{name}+"{name}=${name}"}}' for name in ("PATH", "LANG", *NETWORK_VARIABLES))


def bash_tool(sandbox_type: str, timeout: int) -> ToolDef:
    """Inspect's tool in all that a model sees. That one drops the exit code, and so passes "Cannot connect to
    the Docker daemon" on as a command's output.
    """
    plain = ToolDef(bash(timeout=timeout))
    keep_proxies_secret()

    async def execute(command: str) -> str:
        if sandbox_type == "local":
            command = f'exec env -i HOME="$PWD" {_BARE_ENVIRONMENT} bash -c {shlex.quote(command)}'
        container = await container_name() if sandbox_type == "docker" else None
        try:
            result = await sandbox().exec(["bash", "--login", "-c", command], timeout=timeout)
        except SandboxUnavailableError as error:
            if not container:
                raise ToolServiceError(f"The sandbox is gone: {error}") from None
            await require_running(container)
            # The container runs, so the command itself printed what Inspect took for Docker's words.
            raise FailedCallError(str(error), "other") from None
        except TimeoutError:
            if container:
                await require_running(container)
            raise
        except UnicodeEncodeError:
            raise FailedCallError("The command is not valid Unicode.", "bad_arguments") from None
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            raise FailedCallError("The command is too long. Split it up.", "bad_arguments") from None
        if container and not result.success:
            await require_running(container)
        return hide_secrets(f"{result.stderr}\n{result.stdout}" if result.stderr else result.stdout)

    return ToolDef(
        execute, plain.name, plain.description, plain.parameters, parallel=plain.parallel, viewer=plain.viewer
    )
