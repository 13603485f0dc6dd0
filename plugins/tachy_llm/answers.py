"""Check the LLM's reading of a message, and turn it into queries."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Annotated

import msgspec

from tachy import Intent, Message, Nlu, Query, Slot, Span, Understanding
from tachy_llm.asking import answers_for
from tachy_llm.doubt import is_intent_unsure, wants_intents
from tachy_llm.errors import NoAnswerError
from tachy_llm.masking import Masked
from tachy_llm.prompt import MOST_SLOTS
from tachy_llm.settings import LlmSettings
from tachy_llm.shortlist import Shortlist
from tachy_llm.slots import SlotKind, kind_of
from tachy_models.words import fold, is_word, plain_words
from tachy_split.bot import intent_of
from tachy_split.plan import MOST_QUERIES
from tachy_split.proposals import Proposals
from tachy_split.sequence import Token, read_tokens

Synonyms = Mapping[tuple[str, ...], str]  # the value that some words stand for


class NamedWords(msgspec.Struct):
    name: str
    text: str


class Request(msgspec.Struct):
    text: str
    intent: str | None = None
    slots: Annotated[list[NamedWords], msgspec.Meta(max_length=MOST_SLOTS)] = []


class Reading(msgspec.Struct):
    """What the LLM answers."""

    requests: Annotated[list[Request], msgspec.Meta(min_length=1, max_length=MOST_QUERIES)]


class Checker:
    """No word of the answer is used as it came. Each only points at a word that the customer wrote."""

    def __init__(self, settings: LlmSettings, synonyms: Synonyms, proposals: Proposals) -> None:
        self._settings = settings
        self._synonyms = synonyms
        self._proposals = proposals

    def queries(self, reading: Reading, message: Message, masked: Masked, offered: Shortlist, nlu: Nlu) -> list[Query]:
        """A query that the answer leaves as it was keeps what other plugins gave it. A sure intent stands."""
        requests = reading.requests
        _check_names(requests, offered)
        if offered.intents and any(_gist(left) == _gist(right) for left, right in pairwise(requests)):
            raise NoAnswerError("refused", "it splits off a piece that the bot would take for the same request")
        sources = masked.sources([request.text for request in requests])
        real_texts = [masked.real_text(words) for words in sources]
        proposed = self._proposals.queries(message, real_texts, self._settings.sure_split, nlu)
        local = {(query.start, query.end, query.text): query for query in message.queries}
        queries = [local.get((query.start, query.end, query.text), query) for query in proposed]
        if not offered.intents or not wants_intents(message):
            return queries

        answered = []
        for query, request, words, own in zip(queries, requests, sources, answers_for(queries, [], nlu), strict=True):
            slots = list(self._slots(query, request, words, masked, offered))
            if is_intent_unsure(own, self._settings):
                answered.append(query.with_understanding(self._understanding(own, request.intent, slots, offered)))
            else:
                answered.append(query)
        return answered

    def _slots(
        self, query: Query, request: Request, words: list[Token], masked: Masked, offered: Shortlist
    ) -> Iterator[Slot]:
        """Each takes the first free place in the query that has its words."""
        own_words = [token for token in read_tokens(query.text) if is_word(token.text)]
        taken: list[Span] = []
        for slot in request.slots:
            as_shown = next(_runs(slot.text, words), None)
            if as_shown is None:
                raise NoAnswerError("refused", "a slot's words are not in its request")
            real = masked.real_text(as_shown)
            places = [Span(run[0].start, run[-1].end) for run in _runs(real, own_words)]
            free = [place for place in places if not any(_overlap(place, other) for other in taken)]
            if free:
                taken.append(free[0])
                entity, role = offered.slots[slot.name]
                yield Slot(entity, *free[0], self._synonyms.get(tuple(plain_words(real))), role)

    def _understanding(
        self, local: Understanding, name: str | None, slots: list[Slot], offered: Shortlist
    ) -> Understanding:
        """The NLU's own slots come first, since it has learned their edges and values from the bot's data."""
        if name is None:
            return Understanding(ranking=local.ranking) if intent_of(local) else local
        kinds: list[SlotKind] = offered.intents[name]
        kept = [slot for slot in local.slots if intent_of(local) == name or kind_of(slot) in kinds]
        added = [slot for slot in slots if kind_of(slot) in kinds and not any(_overlap(slot, own) for own in kept)]
        # An LLM gives no chance that can be trusted, so its choice counts as just sure enough.
        own_chances = [rival.confidence for rival in [local.intent, *local.ranking] if rival and rival.name == name]
        intent = Intent(name, max([self._settings.sure_intent, *own_chances]))
        ranking = [intent, *(rival for rival in local.ranking if rival.name != name)]
        return Understanding(intent, sorted([*kept, *added], key=lambda slot: slot.start), ranking)


def _check_names(requests: Sequence[Request], offered: Shortlist) -> None:
    """Not every server holds the model to the schema."""
    for request in requests:
        if request.intent is not None and request.intent not in offered.intents:
            raise NoAnswerError("refused", "it names an intent that was not offered")
        if any(slot.name not in offered.slots for slot in request.slots):
            raise NoAnswerError("refused", "it names a slot that was not offered")
        if request.intent is None and offered.intents and len(requests) > 1:
            raise NoAnswerError("refused", "it splits off a piece that has no intent")


def _gist(request: Request) -> tuple[str | None, set[tuple[str, ...]], set[str]]:
    """All that a bot can tell two requests apart by. Where they are alike, it would do one thing twice."""
    slots = {(slot.name, *plain_words(slot.text)) for slot in request.slots}
    numbers = {word for word in plain_words(request.text) if any(map(str.isdigit, word))}
    return request.intent, slots, numbers


def _runs(text: str, tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Each run of the tokens that has the text's words."""
    wanted = plain_words(text)
    words = [fold(token.text) for token in tokens]
    for start in range(len(words)):
        if wanted and words[start : start + len(wanted)] == wanted:
            yield tokens[start : start + len(wanted)]


def _overlap(one: Span | Slot, other: Span | Slot) -> bool:
    return one.start < other.end and other.start < one.end
