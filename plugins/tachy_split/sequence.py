"""The tagger's input and output layout, shared with its recipe."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tachy import AlignedText
from tachy_models.scores import Scores
from tachy_models.words import TOKEN

# A token's tags: it opens a query, it is dropped, and a span is copied into each of its slots.
CUT, DROP, FIRST_SLOT = range(3)
SLOTS = ("before", "before", "after")
LONGEST_COPY = 18  # tokens
CONTEXT_TURNS, CONTEXT_TOKENS = 3, 96
TURN_END = "\n"


class Token(NamedTuple):
    """`turn` is the token's message in the context, or None for the present one."""

    text: str
    start: int
    end: int
    turn: int | None


class Tagging(NamedTuple):
    """The tagger's view of a message that begins at token `first`: tag chances, and raw pointer scores on demand."""

    tokens: list[Token]
    first: int
    text: AlignedText
    tags: Scores
    pointers: Callable[[], Scores]


def read_tokens(text: str, context: Sequence[str]) -> tuple[list[Token], int]:
    """The latest turns and then the message as one sequence, and where the message begins in it."""
    earlier: list[Token] = []
    for turn in range(max(len(context) - CONTEXT_TURNS, 0), len(context)):
        if tokens := _tokens(context[turn], turn):
            earlier += [*tokens, Token(TURN_END, tokens[-1].end, tokens[-1].end, turn)]
    earlier = earlier[-CONTEXT_TOKENS:]
    return earlier + _tokens(text, None), len(earlier)


def token_texts(text: str) -> list[str]:
    """A line break inside a message reads as a full stop."""
    tokens = TOKEN.findall(text)
    return [token.replace("\n", ".") for token in tokens] if "\n" in text else tokens


def _tokens(text: str, turn: int | None) -> list[Token]:
    pairs = zip(token_texts(text), TOKEN.finditer(text), strict=True)
    return [Token(token, *match.span(), turn) for token, match in pairs]
