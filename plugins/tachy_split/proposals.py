"""Hold somebody else's split of a message to the splitter's guarantees.

The proposal is turned into the tags that a tagger would give if it were certain of it, and planned like any other. So
every rule that binds the tagger binds the proposal too. Where the plan comes out differently, the proposal is refused.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tachy import Message, Nlu, Query, Span, TachyError, UsageError
from tachy_models import ModelFolder
from tachy_models.words import fold, is_word, plain_words
from tachy_split.boundaries import Candidates
from tachy_split.closings import closing_start
from tachy_split.language import LANGUAGE, any_of, spaced
from tachy_split.plan import Plan, Planner
from tachy_split.readings import UNCALIBRATED
from tachy_split.review import reviewed
from tachy_split.sequence import AFTER, ASKS, CUT, DROP, FIRST_SLOT, SLOTS, Tagging, Token, context_tokens, read_tokens
from tachy_split.settings import SplitSettings
from tachy_split.training.tagged import Tagged
from tachy_split.training.tags import derive

LONGEST_REPLACED = 6  # words
MOST_GROWTH = 3  # times as many words in the requests as in the message and its context
_CERTAIN_POINTER = 30.0  # a score that leaves the other tokens no chance
# The tagger has learned which words a copy replaces. A proposal may replace only the likes of `nó` and `thì sao`.
_REFERENCE = rf"(?:\S+ )?{any_of(LANGUAGE['context']['pointers'], LANGUAGE['context']['ellipses'])}"
_JOINS = [LANGUAGE["joins"][kind] for kind in ("sequence", "new_topic")]
_FILLER = any_of(LANGUAGE["context"]["ellipses"], LANGUAGE["closing"]["particles"], *_JOINS)
_REPLACEABLE = re.compile(rf"(?:{_FILLER} )*(?:{_REFERENCE} )?(?:{_FILLER} )*")


class ProposalError(TachyError):
    """Why a proposal is refused. It never quotes the customer."""


class Spelling(NamedTuple):
    """Requests as cuts, drops and copies. `tokens` are those of the context, and then those of the message."""

    tokens: list[Token]
    tagged: Tagged

    def requests(self) -> list[list[int]]:
        """For each request, the token that each of its words comes from."""
        requests: list[list[int]] = []
        for at in self.tagged.kept():
            if not requests or at in self.tagged.cuts:
                requests.append([])
            for side in range(AFTER):
                requests[-1] += self._copied(at, side)
            requests[-1] += [at, *self._copied(at, AFTER)]
        return requests

    def _copied(self, at: int, side: int) -> list[int]:
        if (at, side) not in self.tagged.copies:
            return []
        first, last = self.tagged.copies[at, side]
        return [source for source in range(first, last + 1) if is_word(self.tokens[source].text)]


def spell(text: str, context: Sequence[str], requests: Sequence[str]) -> Spelling:
    """Find every word of the requests in a message or its context."""
    tokens = context_tokens(context) + read_tokens(text)
    said = {fold(token.text) for token in tokens}
    wanted = [word for request in requests for word in plain_words(request)]
    if not said.issuperset(wanted):
        raise ProposalError("it has words that the customer did not write")
    is_too_long = len(wanted) > MOST_GROWTH * len(tokens) + len(requests) ** 2
    tagged = None if is_too_long else derive({"text": text, "context": context, "queries": requests})
    if tagged is None:
        raise ProposalError("its requests cannot be made by cutting the message and copying")
    return Spelling(tokens, tagged)


class Proposals:
    """Checks proposals as the splitter with these settings would check its own."""

    def __init__(self, settings: SplitSettings) -> None:
        self._settings = settings
        with ModelFolder("split", settings.model).reading() as folder:
            self._planner = Planner(folder.json("tagger.json")["joins"], SplitSettings())

    def queries(
        self, message: Message, requests: Sequence[str], confidence: float, nlu: Nlu | None = None
    ) -> list[Query]:
        """A query for each request. With `nlu`, a new split is also checked against the bot.

        Words that a request leaves out stay, but for a connective or a replaced word.
        """
        plan = self._plan(message, requests)
        queries = _written_out(message, plan, confidence)
        for query, request in zip(queries, requests, strict=True):
            if not set(plain_words(request)) <= set(plain_words(query.text)):
                raise ProposalError("it copies what the splitter never does")
        if not all(_is_in_a_query(span, queries) for span in message.protected):
            raise ProposalError("it leaves out protected text")
        if _texts(queries) == _texts(message.queries):
            return queries
        if confidence < self._settings.min_confidence:
            raise ProposalError("it changes the split, and counts for less than `min_confidence`")
        if plan.copies and not self._settings.recover:
            raise ProposalError("it copies words, and `recover` is off")
        is_whole = len(queries) == 1 and not plan.copies
        if nlu and not is_whole and not self._suits_bot(message, plan, nlu):
            raise ProposalError("the bot has no use for one of its cuts or copies")
        return queries

    def _suits_bot(self, message: Message, plan: Plan, nlu: Nlu) -> bool:
        """The review runs on a twin, so that the message keeps no trace of a refused proposal."""
        twin = Message(message.original, message.context)
        twin.aligned = message.aligned
        twin.state = dict(message.state)
        twin.queries = _written_out(twin, plan, 1.0)
        revised = reviewed(twin, nlu, self._settings)
        return revised is None or _texts(revised) == _texts(twin.queries)

    def _plan(self, message: Message, requests: Sequence[str]) -> Plan:
        spelling = spell(message.text, message.context, requests)
        tagging = _certain_tagging(message, spelling)
        if Candidates(tagging).kept != spelling.tagged.kept():
            raise ProposalError("it leaves out a negation, a condition, a number or part of a name or quotation")
        plan = self._planner.plan(tagging, UNCALIBRATED)
        if len(plan.parts) != len(requests) or _cuts_off_closing(spelling.tagged):
            raise ProposalError("it cuts where the splitter never does")
        if not all(_is_replaceable(message.text[start:end]) for start, end in plan.deletions):
            raise ProposalError("it puts a copy in the place of words that say something")
        return plan


def _certain_tagging(message: Message, spelling: Spelling) -> Tagging:
    tokens, tagged = spelling
    tags = np.zeros((len(tokens), ASKS), np.float32)  # without that last tag, every word counts as asking
    tags[list(tagged.cuts), CUT] = 1
    tags[list(tagged.drops), DROP] = 1
    pointers = np.zeros((2 * len(SLOTS), len(tokens), len(tokens)), np.float32)
    for (at, side), (first, last) in tagged.copies.items():
        tags[at, FIRST_SLOT + side] = 1
        pointers[2 * side, at, first] = _CERTAIN_POINTER
        pointers[2 * side + 1, at, last] = _CERTAIN_POINTER
    return Tagging(message.text, message.is_protected, tokens, tagged.first, tags, lambda: pointers)


def _cuts_off_closing(tagged: Tagged) -> bool:
    """The tagger never reads a message's closing particles and thanks, so they are never a request."""
    end = tagged.first + closing_start(tagged.tokens[tagged.first :])
    return any(cut >= end for cut in tagged.cuts)


def _is_replaceable(text: str) -> bool:
    words = [token.text for token in read_tokens(text) if is_word(token.text)]
    return len(words) <= LONGEST_REPLACED and _REPLACEABLE.fullmatch(f"{spaced(words)} ") is not None


def _written_out(message: Message, plan: Plan, confidence: float) -> list[Query]:
    try:
        pieces = [message.cut(part.start, part.end, confidence) for part in plan.parts]
        return [piece.rewrite(plan.rewrites_within(piece.start, piece.end)) for piece in pieces]
    except UsageError as error:
        raise ProposalError("it cuts through protected text") from error


def _texts(queries: Sequence[Query]) -> list[str]:
    return [query.text for query in queries]


def _is_in_a_query(span: Span, queries: list[Query]) -> bool:
    return any(query.start < span.end and span.start < query.end for query in queries)
