"""The bash tool. It hides the host's keys from local commands, and finds out who stopped a sandbox."""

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
"""A process on the host needs these environment variables to reach the web."""

# These are the only variables that a local command inherits. The shell fills in their values, which so stay
# out of the logged command.
_BARE_ENVIRONMENT = " ".join(f'${{{name}+"{name}=${name}"}}' for name in ("PATH", "LANG", *NETWORK_VARIABLES))


def bash_tool(sandbox_type: str, timeout: int) -> ToolDef:
    """Return a bash tool that looks to the model just like Inspect's.

    We run the command ourselves because Inspect's tool drops the exit code. It would pass "Cannot connect to
    the Docker daemon" on to the model as a command's output.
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
            # The container is running, so the command printed something that Inspect took for Docker's error.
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
