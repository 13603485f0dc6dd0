"""Who may use the playground, and what they are told when something is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from starlette.requests import Request

from tachy import TachyError
from tachy_proxy.access import is_refusal, is_trusted, presented_token, shows_token
from tachy_proxy.http import OF_BODY, HttpError, own_mark, relayed_headers, status_of
from tachy_proxy.state import State
from tachy_upstream import UpstreamError
from tachy_upstream.credentials import Caller


def visitor(state: State, request: Request, *, has_bot: bool) -> Caller:
    """The upstream's token is lent to nobody here whom /v1/parse or the webhook would not lend it to."""
    ours = state.settings.token
    marked = Caller(headers=[own_mark(request, state.id)])
    if state.upstream is None:
        shows_token(request, ours)
        return marked
    may_borrow = is_trusted(request, ours) if has_bot and not state.is_rasa else shows_token(request, ours)
    if may_borrow:
        return state.upstream.client.credentials.own(marked)
    if state.is_rasa:
        return Caller(presented_token(request), relayed_headers(request, state.id, OF_BODY))
    return marked._replace(token=presented_token(request))


@contextmanager
def in_plain_words(state: State, request: Request) -> Iterator[None]:
    """Give every error a sentence that the page can show as it is."""
    try:
        yield
    except TachyError as error:
        if is_refusal(error):
            status: int = HTTPStatus.UNAUTHORIZED
        else:
            status = HTTPStatus.BAD_GATEWAY if isinstance(error, UpstreamError) else status_of(error)
        raise HttpError(status, sentence_for(error, state, request)) from error


def sentence_for(error: TachyError, state: State, request: Request) -> str:
    has_token = bool(presented_token(request))
    if is_refusal(error) and state.settings.token:
        return "The bot refuses the token that tachy has for it. Check how tachy was started."
    if is_refusal(error):
        which = "Rasa's --auth-token" if state.is_rasa else "the bot's own token"
        return _about_token("The bot", which, has_token=has_token)
    if isinstance(error, UpstreamError):
        is_api_off = state.is_rasa and error.status == HTTPStatus.NOT_FOUND
        advice = " Rasa needs --enable-api." if is_api_off else ""
        return f"tachy is running, but it got no answer from the bot: {error}.{advice}"
    if status_of(error) == HTTPStatus.UNAUTHORIZED:
        return _about_token("tachy", f"the value of {state.settings.token_env}", has_token=has_token)
    return f"tachy could not take that: {error}."


def _about_token(who: str, which: str, *, has_token: bool) -> str:
    if has_token:
        return f"That token is wrong. {who} wants {which}."
    return f"{who} needs a token. Enter {which} under Token."
