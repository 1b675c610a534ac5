"""Why a call to the web gave nothing."""


class PageError(Exception):
    """Why there is no text for an address, in words for the model.

    `cause` is the same as data, such as `http_403`, `timeout` or `too_large`. Runs count failures by it.
    """

    def __init__(self, message: str, cause: str = "unreadable") -> None:
        super().__init__(message)
        self.cause = cause
