"""The errors that a search or a fetch raises when the agent can go on without it."""


class WebError(Exception):
    """A failed search or fetch, after which the agent can go on. The message is written for the model.

    `cause` names its kind, such as `http_403`, `timeout` or `too_large`. Runs count failures by it.
    """

    def __init__(self, message: str, cause: str = "other") -> None:
        super().__init__(message)
        self.cause = cause


class PageError(WebError):
    """The page at a URL could not be downloaded or read."""

    def __init__(self, message: str, cause: str = "unreadable") -> None:
        super().__init__(message, cause)


def too_large(why: str) -> PageError:
    """Return the error for a document that is over a limit on reading."""
    advice = "Use another source or, if you have a shell, download it and read a part of it there."
    return PageError(f"It is too large to read: {why}. {advice}", "too_large")


def is_agents_mistake(tool: str, cause: str) -> bool:
    """Return whether the agent is why a call failed. A 404, for example, comes from a URL that it guessed.

    A private IP address is not the agent's doing, since behind a proxy every host may resolve to one. Nor is
    a rejected query, since a service may reject an ordinary query that another would take.
    """
    guessed = tool == "fetch" and cause in ("http_404", "http_410", "not_archived", "unreadable", "too_large")
    return guessed or cause in ("blocked", "bad_arguments", "sandbox_killed")


def is_lost_call(tool: str, cause: str) -> bool:
    """Return whether a failed call was lost to a service's fault, so that a budget does not count it."""
    # A command that fails or hangs is the agent's own, and may have done much before that.
    return cause == "service_down" if tool == "bash" else not is_agents_mistake(tool, cause)
