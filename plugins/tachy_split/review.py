"""Check a split against the bot: is each piece a request that it knows, and is each copy of use to it?"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from tachy import Copy, Message, Nlu, Query, Slot, Understanding
from tachy_models.words import plain_words
from tachy_split.bot import BOT, Bot, intent_of
from tachy_split.coordination import parted
from tachy_split.plan import DROPPED
from tachy_split.settings import SplitSettings

Understand = Callable[[Sequence[Query]], list[Understanding]]
Takes = Callable[[str, str], bool]


def all_reviewed(messages: Sequence[Message], nlu: Nlu, settings: SplitSettings) -> list[list[Query] | None]:
    """A fitted bot is asked about the pieces of all the messages at once, which is several times as fast."""
    bot: Bot | None = messages[0].state.get(BOT)
    memory = None
    if bot and settings.review:
        memory = _Memory(bot)
        memory.understand([query for message in messages if len(message.queries) > 1 for query in message.queries])
    return [reviewed(message, nlu, settings, memory) for message in messages]


def reviewed(
    message: Message, nlu: Nlu, settings: SplitSettings, memory: "_Memory | None" = None
) -> list[Query] | None:
    """The queries that the message should have, by what `tachy fit` learned, or else by the NLU in use."""
    if not settings.review or not message.queries:
        return None
    bot: Bot | None = message.state.get(BOT)
    first = message.queries[0]
    if len(message.queries) == 1 and not first.copies:
        return parted(message, bot, settings.min_confidence) if bot and settings.recover else None
    if bot:
        return _Review(message, (memory or _Memory(bot)).understand, bot.takes).queries()
    if nlu.is_free and not nlu.is_stand_in:
        return _Review(message, nlu.understand).queries()
    return None


class _Memory:
    """Asks the bot about each text once."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._answers: dict[str, Understanding] = {}

    def understand(self, queries: Sequence[Query]) -> list[Understanding]:
        new = [query.text for query in queries if query.text not in self._answers]
        if new:
            self._answers.update(zip(new, self._bot.understand(new), strict=True))
        return [self._answers[query.text] for query in queries]


class _Review:
    """`takes` tells whether an intent takes a kind of entity. Without it, the NLU must find the entity in the copy."""

    def __init__(self, message: Message, understand: Understand, takes: Takes | None = None) -> None:
        self._message = message
        self._understand = understand
        self._takes = takes

    def queries(self) -> list[Query]:
        queries = [self._without_useless_copies(query) for query in self._message.queries]
        if len(queries) == 1:
            return queries
        answers = self._understand(queries)
        if not all(map(intent_of, answers)):
            return [self._message.whole()]
        groups = [[queries[0]]]
        for (left, left_answer), (right, right_answer) in pairwise(zip(queries, answers, strict=True)):
            if _gist(left, left_answer) == _gist(right, right_answer):
                groups[-1].append(right)
            else:
                groups.append([right])
        if len(groups) == 1:
            return [self._message.whole()]
        return [group[0] if len(group) == 1 else self._message.merge(*group) for group in groups]

    def _without_useless_copies(self, query: Query) -> Query:
        if not query.copies:
            return query
        (answer,) = self._understand([query])
        useless = [copy for copy in query.copies if not self._is_useful(query, answer, copy)]
        if not useless:
            return query
        # With every copy gone, the words that were dropped for their sake come back too.
        is_only_ours = all(change.copy in useless or change.kind == DROPPED for change in query.aligned.changes)
        return query.as_typed() if is_only_ours else query.without(*useless)

    def _is_useful(self, query: Query, answer: Understanding, copy: Copy) -> bool:
        """A copied entity must be of a kind that the intent takes. Other words must not change a clear intent."""
        intent = intent_of(answer)
        if intent is None:
            return False
        found = _slots_in(query, answer, copy)
        kinds = {slot.entity for slot in found} | self._kinds_at_source(copy)
        if kinds and self._takes:
            return any(self._takes(intent, kind) for kind in kinds)
        if kinds:
            return bool(found)
        replaces_words = len(plain_words(query.as_typed().text)) > _own_words(query)
        (alone,) = self._understand([query.without(copy)])
        return replaces_words or intent_of(alone) in (None, intent) or _opens(query, copy)

    def _kinds_at_source(self, copy: Copy) -> set[str]:
        """The entities that the copied words are in the request that they come from."""
        if copy.turn is not None or isinstance(copy.source, str):
            return set()
        start, end = copy.source
        sources = [query.as_typed() for query in self._message.queries if query.start <= start < query.end]
        return {
            slot.entity
            for source, answer in zip(sources, self._understand(sources), strict=True)
            for slot in answer.slots
            if source.start + slot.start < end and start < source.start + slot.end
        }


def _gist(query: Query, answer: Understanding) -> tuple[str | None, set[tuple[str, str]], set[str]]:
    """All that a bot can tell two requests apart by. Numbers count even where it has no entity for them."""
    entities = {(slot.entity, " ".join(plain_words(query.text[slot.start : slot.end]))) for slot in answer.slots}
    numbers = {word for word in plain_words(query.text) if not word.isalpha() and any(map(str.isdigit, word))}
    return intent_of(answer), entities, numbers


def _slots_in(query: Query, answer: Understanding, copy: Copy) -> list[Slot]:
    change = next(change for change in query.aligned.changes if change.copy == copy)
    return [slot for slot in answer.slots if slot.start < change.end and change.start < slot.end]


def _own_words(query: Query) -> int:
    copied = sum(len(plain_words(query.text[one.start : one.end])) for one in query.aligned.changes if one.copy)
    return len(plain_words(query.text)) - copied


def _opens(query: Query, copy: Copy) -> bool:
    """Whether it gives the query the opening words of another, as with a verb that two requests share."""
    if copy.turn is not None or isinstance(copy.source, str):
        return False
    return any(copy.source.start == other.start for other in query.message.queries)
