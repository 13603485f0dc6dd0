"""What the LLM sees of a message, and the way from its words back to the customer's."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from tachy import AlignedText, Message, Nlu, Span
from tachy_llm.errors import NoAnswerError
from tachy_models.words import fold, plain_words
from tachy_split.proposals import spell
from tachy_split.sequence import CONTEXT_TURNS, Token, context_tokens

MOST_WORDS = 200  # in a message; checking an answer takes time by their square


class Masked(NamedTuple):
    """A message and its latest turns, as the `prepare` hooks leave them."""

    message: AlignedText
    turns: list[AlignedText]

    def shown(self) -> dict[str, object]:
        """Of the turns, only as much leaves as can be copied from."""
        starts: dict[int | None, int] = {}
        for token in context_tokens(self._turn_texts()):
            starts.setdefault(token.turn, token.start)
        earlier = [turn.text[starts[number] :] for number, turn in enumerate(self.turns) if number in starts]
        if earlier:
            return {"earlier": earlier, "message": self.message.text}
        return {"message": self.message.text}

    def sources(self, requests: Sequence[str]) -> list[list[Token]]:
        """For each request, where each of its words stands in what the LLM saw."""
        spelling = spell(self.message.text, self._turn_texts(), requests)
        for first, last in spelling.tagged.copies.values():
            for token in spelling.tokens[first : last + 1]:
                self._check_unambiguous(token, spelling.tokens)
        return [[spelling.tokens[at] for at in request] for request in spelling.requests()]

    def real_text(self, words: Sequence[Token]) -> str:
        """What the customer wrote for these words. A stand-in of several words gives its original once."""
        places = [place for place, _ in groupby((word.turn, self._real_span(word)) for word in words)]
        return " ".join(self._text_of(turn).original[start:end] for turn, (start, end) in places)

    def _check_unambiguous(self, copied: Token, tokens: list[Token]) -> None:
        """Two numbers may have the same stand-in, and then nobody can tell which was meant."""
        twins = [token for token in tokens if fold(token.text) == fold(copied.text)]
        if len({tuple(plain_words(self.real_text([twin]))) for twin in twins}) > 1:
            raise NoAnswerError("refused", "it copies a stand-in that has several meanings")

    def _real_span(self, word: Token) -> Span:
        return self._text_of(word.turn).to_original(word.start, word.end)

    def _text_of(self, turn: int | None) -> AlignedText:
        return self.message if turn is None else self.turns[turn]

    def _turn_texts(self) -> list[str]:
        return [turn.text for turn in self.turns]


def mask(message: Message, nlu: Nlu, *, with_context: bool) -> Masked:
    """If a mask fails, this raises, and nothing is sent."""
    context = message.context[-CONTEXT_TURNS:] if with_context else []
    *turns, own = nlu.prepare([*context, message.text])
    if len(plain_words(own.text)) > MOST_WORDS:
        raise NoAnswerError("skipped", f"the message has over {MOST_WORDS} words")
    return Masked(own, turns)


def masked_words(text: AlignedText, start: int, end: int) -> str:
    """What stands for a range of the original. A stand-in that it touches is taken whole."""
    new_start = start
    new_end = end
    for change in text.changes:
        if change.original_start <= start:
            is_within = start < change.original_end
            new_start = change.start if is_within else change.end + start - change.original_end
        if change.original_start < end:
            new_end = change.end + max(end - change.original_end, 0)
    return text.text[new_start:new_end]
