"""Ask Rasa whether a conversation is free to take a new request."""

from enum import StrEnum
from urllib.parse import quote, urlencode

from tachy_upstream import UpstreamError
from tachy_upstream.client import Caller, Client, check_status, decode, named_failures, read_body


class Conversation(StrEnum):
    FREE = "free"
    FORM = "form"  # whatever is sent next is taken as an answer
    PAUSED = "paused"  # a person has taken over
    UNKNOWN = "no_tracker"


async def read_tracker(client: Client, sender: str, caller: Caller) -> Conversation:
    """Raises UpstreamError if the tracker cannot be read. Nothing in it is passed on to the caller."""
    query = {"include_events": "NONE", **({"token": token} if (token := client.settings.token or caller.token) else {})}
    if not sender.strip("."):
        raise UpstreamError("this sender's name cannot stand in a URL")
    url = client.url(f"/conversations/{quote(sender, safe=':@+=,;!$&*|')}/tracker", urlencode(query))
    with named_failures():
        async with client.session.get(url, headers=caller.headers, allow_redirects=False) as response:
            await check_status(response)
            tracker = decode(await read_body(response))
    # A name that did not survive the URL shows another conversation, in which no form is ever open.
    if not isinstance(tracker, dict) or "active_loop" not in tracker or tracker.get("sender_id", sender) != sender:
        raise UpstreamError("the upstream's tracker is not that of this sender")
    loop = tracker["active_loop"]
    if loop.get("name") if isinstance(loop, dict) else loop:
        return Conversation.FORM
    return Conversation.PAUSED if tracker.get("paused") else Conversation.FREE


async def conversation_of(client: Client, sender: str, caller: Caller) -> Conversation:
    try:
        return await read_tracker(client, sender, caller)
    except UpstreamError:
        return Conversation.UNKNOWN
