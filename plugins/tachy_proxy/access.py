"""Who may call: tachy's own token, and what the upstream has said of each caller's credentials."""

import asyncio
import hashlib
import hmac
import re
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from tachy_proxy.http import HttpError
from tachy_upstream import UpstreamError
from tachy_upstream.credentials import Caller
from tachy_upstream.errors import RefusedError

_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")
_RELAY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip", "via")
# Headers that differ from one request to the next, and prove nothing about the caller.
_NO_CREDENTIAL = re.compile(
    r"^(accept|content-|user-agent|origin|referer|sec-|cf-ray|x-b3-|x-tachy-|idempotency-key)"
    r"|forwarded|real-ip|trace|baggage|request-id|correlation",
    re.IGNORECASE,
)
_MOST_CALLERS = 10_000


def presented_token(request: HTTPConnection, body_token: str | None = None) -> str | None:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and bearer:
        return bearer
    return request.query_params.get("token") or body_token


def shows_token(request: HTTPConnection, ours: str | None, body_token: str | None = None) -> bool:
    """False only where we have no token. A wrong or missing one raises."""
    if ours is None:
        return False
    theirs = presented_token(request, body_token) or ""
    if not hmac.compare_digest(theirs.encode(), ours.encode()):
        raise HttpError(401, "this route needs tachy's token, as `Authorization: Bearer …` or `?token=…`")
    return True


def is_trusted(request: HTTPConnection, ours: str | None) -> bool:
    """Where we have no token, only a program or page of this machine is, and not one that relays for others."""
    if shows_token(request, ours):
        return True
    is_local = request.client is not None and request.client.host in _THIS_MACHINE
    is_relayed = any(name in request.headers for name in _RELAY_HEADERS)
    return is_local and not is_relayed and _page_host(request) in _THIS_MACHINE


def _page_host(request: HTTPConnection) -> str | None:
    try:
        return urlsplit(request.headers.get("origin", "http://localhost")).hostname
    except ValueError:
        return None


def is_refusal(error: object) -> bool:
    return isinstance(error, RefusedError) and error.is_about_credentials


class Gate:
    """Finds out whether the upstream takes a caller, before anything is computed or stored for them.

    `knock` makes a harmless request with their credentials. It is made once for each set that is accepted.
    """

    def __init__(self, knock: Callable[[Caller], Awaitable[object]]) -> None:
        self._knock = knock
        self._verdicts = OrderedDict[bytes, bool]()
        self._knocks: dict[bytes, asyncio.Task[RefusedError | None]] = {}
        self._has_refused = False

    def verdict(self, caller: Caller) -> bool | None:
        """None if these credentials are new."""
        if not self._has_refused and self._verdicts.get(_NOBODY):
            return True  # it takes a caller who shows nothing
        return self._verdicts.get(_fingerprint(caller))

    async def refusal(self, caller: Caller) -> RefusedError | None:
        """Knock, unless the caller is known to be accepted. Callers who share a knock go on in their order."""
        if self.verdict(caller):
            return None
        fingerprint = _fingerprint(caller)
        if fingerprint not in self._knocks:
            self._knocks[fingerprint] = asyncio.create_task(self._find_out(caller, fingerprint))
        return await asyncio.shield(self._knocks[fingerprint])

    def note(self, caller: Caller, *, is_accepted: bool) -> None:
        """What a real request has shown."""
        self._has_refused = self._has_refused or not is_accepted
        fingerprint = _fingerprint(caller)
        self._verdicts[fingerprint] = is_accepted
        self._verdicts.move_to_end(fingerprint)
        if len(self._verdicts) > _MOST_CALLERS:
            self._verdicts.popitem(last=False)

    async def _find_out(self, caller: Caller, fingerprint: bytes) -> RefusedError | None:
        try:
            await self._knock(caller)
        except RefusedError as error:
            self.note(caller, is_accepted=not error.is_about_credentials)
            return error if error.is_about_credentials else None
        except UpstreamError:
            return None  # the real request will give the cause
        finally:
            del self._knocks[fingerprint]
        self.note(caller, is_accepted=True)
        return None


def _fingerprint(caller: Caller) -> bytes:
    headers = sorted((name.lower(), value) for name, value in caller.headers if not _NO_CREDENTIAL.search(name))
    query = [(name, value) for name, value in caller.query if name not in ("token", "stream")]
    return hashlib.sha256(repr([caller.token, headers, query]).encode()).digest()


_NOBODY = _fingerprint(Caller())
