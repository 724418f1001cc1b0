"""Why publishing stopped."""


class PublishingError(Exception):
    """Its message names the cause and, where there is one, the way out."""


class GitHubError(PublishingError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # None where no answer tells whether the request took effect
