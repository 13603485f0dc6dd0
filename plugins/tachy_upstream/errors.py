"""How asking the upstream can fail. No message holds a token or a customer's text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import aiohttp

from tachy_upstream.settings import UpstreamError

Pairs = Sequence[tuple[str, str]]
_HINTS = {401: "; check the token", 403: "; check the token", 404: "; check the URL"}


class RefusedError(UpstreamError):
    """The upstream answered with a redirect or a client error, which a proxy hands on as it is."""

    def __init__(self, status: int, headers: Pairs, body: bytes) -> None:
        super().__init__(f"the upstream answered {status}{_HINTS.get(status, '')}", status)
        self.headers = headers
        self.body = body

    @property
    def is_about_credentials(self) -> bool:
        return self.status in (401, 403)


class CutOffError(UpstreamError):
    """The request went out and no whole answer came back, so the upstream may have acted on it."""


@contextmanager
def named_failures() -> Iterator[None]:
    """aiohttp's own messages may hold the URL, and with it a token or the text."""
    try:
        yield
    except aiohttp.ConnectionTimeoutError as error:
        raise UpstreamError("the upstream did not take the connection in time", 504) from error
    except TimeoutError as error:
        raise CutOffError("the upstream did not answer in time", 504) from error
    except aiohttp.ClientConnectorError as error:
        raise UpstreamError(f"cannot reach the upstream at {error.host}:{error.port}: {error.strerror}") from error
    except aiohttp.ClientError as error:
        raise CutOffError(f"the connection to the upstream failed ({type(error).__name__})") from error
