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
