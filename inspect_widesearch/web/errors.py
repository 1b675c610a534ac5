"""Why a call to the web gave nothing."""


class WebError(Exception):
    """A failed search or fetch, after which the agent can go on. The message is written for the model.

    `cause` is the same as data, such as `http_403`, `timeout` or `too_large`. Runs count failures by it.
    """

    def __init__(self, message: str, cause: str = "other") -> None:
        super().__init__(message)
        self.cause = cause


class PageError(WebError):
    """Why there is no text for an address."""

    def __init__(self, message: str, cause: str = "unreadable") -> None:
        super().__init__(message, cause)
