"""What the tagger reads and what it answers. Training uses the same layout."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tachy_models.scores import Scores
from tachy_models.words import WORD_PATTERN
from tachy_split.closings import closing_start

# A token's tags: it opens a request; it is dropped; words are copied into each of its slots; it is part of the asking.
CUT, DROP, FIRST_SLOT = range(3)
SLOTS = ("before", "before", "after")
AFTER = SLOTS.index("after")
ASKS = FIRST_SLOT + len(SLOTS)
TAGS = ASKS + 1

LONGEST_COPY = 18  # tokens
CONTEXT_TURNS = 3
CONTEXT_TOKENS = 96
TURN_END = "\n"
QUESTION_MARK = "?"
# Emoji and other symbols are no tokens, so they can change no cut and no copy.
_TOKEN = re.compile(rf"{WORD_PATTERN}|[\n!-/:-@\[-`{{-~–—‘’“”«»…，；。、？！]")


class Token(NamedTuple):
    """`turn` is the token's message in the context, or None for the present one."""

    text: str
    start: int
    end: int
    turn: int | None


class Tagging(NamedTuple):
    """The tagger's view of a message and its context."""

    text: str
    is_protected: Callable[[int, int], bool]
    tokens: list[Token]
    first: int  # the message's first token; those before it are of earlier turns
    tags: Scores  # a chance for each token and tag
    pointers: Callable[[], Scores]  # scores for each slot's first and last source token, worked out on demand

    def texts(self, start: int, end: int) -> list[str]:
        return [token.text for token in self.tokens[start:end]]


def token_texts(text: str) -> list[str]:
    """Every token of a text. A line break reads as a full stop."""
    tokens: list[str] = _TOKEN.findall(text)
    if "\n" in text:
        return [token.replace("\n", ".") for token in tokens]
    return tokens


def read_tokens(text: str, turn: int | None = None) -> list[Token]:
    return placed(token_texts(text), text, turn)


def context_tokens(context: Sequence[str]) -> list[Token]:
    """The latest turns as one sequence."""
    earlier: list[Token] = []
    for turn in range(max(len(context) - CONTEXT_TURNS, 0), len(context)):
        tokens = read_tokens(context[turn], turn)
        if tokens:
            earlier += [*tokens, Token(TURN_END, tokens[-1].end, tokens[-1].end, turn)]
    return earlier[-CONTEXT_TOKENS:]


def without_closing(tokens: list[str]) -> list[str]:
    """What the tagger reads of a message. Of its closing, only a question mark is left."""
    end = closing_start(tokens)
    if end and QUESTION_MARK in tokens[end:]:
        return [*tokens[:end], QUESTION_MARK]
    return tokens[:end]


def placed(texts: list[str], text: str, turn: int | None = None) -> list[Token]:
    """The first tokens of a text, with their places."""
    pairs = zip(texts, _TOKEN.finditer(text), strict=False)
    return [Token(token, match.start(), match.end(), turn) for token, match in pairs]
