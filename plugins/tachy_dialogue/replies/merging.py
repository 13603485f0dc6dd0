"""Only whole sentences are dropped or moved, and never a message's image, buttons or custom payload."""

from collections.abc import Callable, Collection, Sequence

from tachy import Reply
from tachy_dialogue.said import (
    Said,
    has_more_than_text,
    is_closing,
    is_fallback,
    is_greeting,
    open_question,
    sentences_of,
    text_of,
)


def merge(replies: list[Reply], fallbacks: Collection[str], apology: Callable[[Sequence[str]], str]) -> list[Reply]:
    """`apology` words which requests were not understood. The answer to a single turn is left as it is."""
    if len(replies) < 2:
        return replies
    failed = [reply for reply in replies if _has_failed(reply, fallbacks)]
    others = [reply for reply in replies if not _has_failed(reply, fallbacks)]
    asking = [reply for reply in others if open_question(reply.messages)]
    telling = [reply for reply in others if not open_question(reply.messages)]
    if failed and any(reply.query and reply.messages for reply in others):
        failed.insert(0, _apology_for(failed, apology))
    # Some channels take a message's buttons away when another follows.
    offers = [reply for reply in telling if reply.query is None and any(map(has_more_than_text, reply.messages))]
    telling = [reply for reply in telling if reply not in offers]
    ordered = _without_repeats([*telling, *failed, *offers, *asking])
    ordered = _with_one_greeting(ordered)
    return _with_one_closing(ordered, is_wanted=not (asking or offers or failed))


def _has_failed(reply: Reply, fallbacks: Collection[str]) -> bool:
    texts = [text_of(said) for said in reply.messages]
    return reply.query is not None and any(text in fallbacks or is_fallback(text) for text in texts)


def _apology_for(failed: list[Reply], apology: Callable[[Sequence[str]], str]) -> Reply:
    addressee = {key: value for key, value in failed[0].messages[0].items() if key == "recipient_id"}
    return Reply(None, [addressee | {"text": apology([reply.query.text for reply in failed if reply.query])}])


def _without_repeats(replies: list[Reply]) -> list[Reply]:
    """What the bot says twice in one turn, it means twice. Of two equal questions, the last one stays."""
    kept: list[Reply] = []
    for number, reply in enumerate(replies):
        earlier = [said for other in kept for said in other.messages]
        later = [said for other in replies[number + 1 :] for said in other.messages]
        messages = [said for said in reply.messages if said not in (later if open_question([said]) else earlier)]
        kept.append(reply._replace(messages=messages))
    return kept


def _with_one_greeting(replies: list[Reply]) -> list[Reply]:
    kept = []
    has_greeted = False
    for reply in replies:
        greets = any(_opens_with_greeting(said) for said in reply.messages)
        kept.append(_trimmed(reply, _without_greeting) if has_greeted else reply)
        has_greeted = has_greeted or greets
    return kept


def _opens_with_greeting(said: Said) -> bool:
    sentences = sentences_of(text_of(said))
    return bool(sentences) and is_greeting(sentences[0].partition(",")[0])


def _without_greeting(sentences: list[str]) -> list[str]:
    return sentences[1:] if is_greeting(sentences[0]) else sentences


def _without_closing(sentences: list[str]) -> list[str]:
    """`Chào bạn, mình giúp gì được ạ?` keeps its greeting."""
    if not is_closing(sentences[-1]):
        return sentences
    opening = sentences[-1].rpartition(",")[0]
    return [*sentences[:-1], opening] if is_greeting(opening) else sentences[:-1]


def _with_one_closing(replies: list[Reply], *, is_wanted: bool) -> list[Reply]:
    """The last `anything else?` ends the reply, unless something else is being asked."""
    *earlier, last = [reply for reply in replies if reply.messages] or replies
    if not is_wanted:
        return [_trimmed(reply, _without_closing) for reply in [*earlier, last]]
    trimmed = [_trimmed(reply, _without_closing) for reply in earlier]
    closings = [closing for reply in earlier for closing in _closings(reply)]
    if closings and not _closings(last) and not any(map(has_more_than_text, last.messages[-1:])):
        last = last._replace(messages=[*last.messages, closings[-1]])
    return [*trimmed, last]


def _closings(reply: Reply) -> list[Said]:
    """Each closing question that can stand as a message of its own."""
    closings = []
    for said in reply.messages:
        for sentence in sentences_of(text_of(said))[-1:]:
            if not has_more_than_text(said) and is_closing(sentence) and not _opens_with_greeting({"text": sentence}):
                closings.append(said | {"text": sentence.strip()})
    return closings


def _trimmed(reply: Reply, trim: Callable[[list[str]], list[str]]) -> Reply:
    """A message with buttons keeps its text whole, since they may answer any of it."""
    messages = []
    for said in reply.messages:
        sentences = sentences_of(text_of(said))
        kept = trim(sentences) if sentences and not has_more_than_text(said) else sentences
        if kept == sentences:
            messages.append(said)
        elif kept:
            messages.append(said | {"text": "".join(kept).strip()})
    return reply._replace(messages=messages)
