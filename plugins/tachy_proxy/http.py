"""Requests and responses, as every route needs them."""

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from tachy import RequiredPluginError, TachyError
from tachy_upstream import UpstreamError
from tachy_upstream.bodies import at_most
from tachy_upstream.errors import Pairs, RefusedError

Body = TypeVar("Body")
VIA = "x-tachy-via"
_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "host", "expect", "date"}
    | {"proxy-authenticate", "proxy-authorization"}
)
# These describe a body, so they are dropped when we write another.
OF_BODY = frozenset({"content-length", "content-type", "content-encoding", "accept-encoding", "etag"})


class HttpError(TachyError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def end_to_end(headers: Pairs, without: Iterable[str] = ()) -> list[tuple[str, str]]:
    """The headers that a proxy hands on. `Connection` may name more that it must not."""
    dropped = {*_HOP_BY_HOP, *without}
    for key, value in headers:
        if key.lower() == "connection":
            dropped.update(name.strip() for name in value.lower().split(","))
    return [(key, value) for key, value in headers if key.lower() not in dropped]


def own_mark(request: HTTPConnection, deployment: str) -> tuple[str, str]:
    """The header by which we would know a request again."""
    if any(deployment in mark for mark in request.headers.getlist(VIA)):
        raise HttpError(508, "the upstream leads back to tachy; give --upstream the bot's own address")
    return VIA, deployment


def relayed_headers(request: HTTPConnection, deployment: str, without: Iterable[str] = ()) -> list[tuple[str, str]]:
    """The caller's headers, credentials included, and our mark."""
    return [*end_to_end(request.headers.items(), without), own_mark(request, deployment)]


def with_headers(response: Response, headers: Pairs, without: Iterable[str] = OF_BODY) -> Response:
    """Hand on the upstream's headers, such as those for CORS."""
    for key, value in end_to_end(headers, without):
        response.raw_headers.append((key.lower().encode(), value.encode(errors="surrogateescape")))
    return response


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HttpError(413, f"the body is over the limit of {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    return b"".join([chunk async for chunk in at_most(request.stream(), limit, too_large)])


def decode_body(body: bytes, shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError) as error:
        raise HttpError(400, f"bad request body: {error}") from error


def encode(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=str)


def json_response(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


def status_of(error: TachyError) -> int:
    if isinstance(error, HttpError | UpstreamError):
        return error.status
    return 503 if isinstance(error, RequiredPluginError) else 422


def error_response(error: TachyError, **details: Any) -> Response:
    """The upstream's refusal is handed on as it is, unless that would lose the replies to earlier turns."""
    if isinstance(error, RefusedError) and not details.get("replies"):
        return with_headers(Response(error.body, error.status), error.headers, OF_BODY - {"content-type"})
    status = 502 if isinstance(error, RefusedError) else status_of(error)
    response = json_response({"error": str(error), **details}, status)
    if status == 413:
        response.headers["connection"] = "close"  # so that the rest of the body is never read
    return response
