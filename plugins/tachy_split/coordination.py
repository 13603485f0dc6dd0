"""Part two questions about one entity, such as `giá và cấu hình của Realme 6`, if the bot has an intent for each."""

import re
from collections.abc import Iterator, Sequence

from tachy import Copy, Message, Query, Slot, Span, Understanding
from tachy_split.bot import Bot, intent_of
from tachy_split.governing import may_part, retracts
from tachy_split.language import LANGUAGE, any_of, spaced
from tachy_split.sequence import read_tokens, token_texts
from tachy_split.wholes import Wholes

LONGEST = 16  # tokens of a message; a longer one is left to the tagger
_COORDINATOR = re.compile(any_of(LANGUAGE["joins"]["coordinators"]), re.IGNORECASE)
_LINK = re.compile(rf"{any_of(LANGUAGE['joins']['links'])} \Z", re.IGNORECASE)


def parted(message: Message, bot: Bot, min_confidence: float) -> list[Query] | None:
    """The two questions, each with the entity; or None."""
    for left, right in _sides(message, bot):
        left_answer, right_answer = bot.understand([left.text, right.text])
        if bool(left_answer.slots) == bool(right_answer.slots):
            continue
        if left_answer.slots:
            pair = [left, _completed(right, 0, left, left_answer.slots)]
        else:
            pair = [_completed(left, len(left.text), right, right_answer.slots), right]
        answers = bot.understand([query.text for query in pair])
        confidence = _confidence(bot, [left_answer, right_answer], answers)
        if confidence >= min_confidence:
            for query in pair:
                query.confidence = round(confidence, 3)
            return pair
    return None


def _sides(message: Message, bot: Bot) -> Iterator[tuple[Query, Query]]:
    """What stands before and after each coordinator at which the message may be cut."""
    text = message.text
    coordinators = {match.start() for match in _COORDINATOR.finditer(text)}
    if not coordinators:
        return
    tokens = read_tokens(text)
    words = token_texts(text)
    if len(tokens) > LONGEST or retracts(spaced(words)):
        return
    wholes = Wholes(text, tokens, 0, message.is_protected)
    for at in range(1, len(tokens) - 1):
        if tokens[at].start not in coordinators or wholes.holds(at) or wholes.binds(at - 1, at + 1):
            continue
        if bot.has_phrase(words[at - 1 : at + 2]):
            continue
        if may_part(spaced(words[:at]), spaced(words[at : at + 1]), spaced(words[at + 1 :])):
            yield message.cut(0, tokens[at - 1].end), message.cut(tokens[at + 1].start, len(text))


def _completed(query: Query, at: int, other: Query, slots: Sequence[Slot]) -> Query:
    """With the other side's entities. At the end of a query, a word such as `của` comes along."""
    start = min(slot.start for slot in slots)
    end = max(slot.end for slot in slots)
    link = _LINK.search(other.text, 0, start) if at else None
    source = Span(other.start + (link.start() if link else start), other.start + end)
    return query.rewrite([Copy(at, source)])


def _confidence(bot: Bot, alone: list[Understanding], completed: list[Understanding]) -> float:
    """Each side must show its intent by its own words. The two must differ, and both take the entity."""
    kinds = {slot.entity for answer in alone for slot in answer.slots}
    confidence = 1.0
    for before, after in zip(alone, completed, strict=True):
        intent = after.intent
        if intent is None or intent_of(before) != intent.name:
            return 0.0
        if not all(bot.takes(intent.name, kind) for kind in kinds):
            return 0.0
        confidence *= intent.confidence
    return 0.0 if intent_of(completed[0]) == intent_of(completed[1]) else confidence
