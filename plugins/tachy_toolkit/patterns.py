"""Users' regular expressions, matched in bounded time.

A pattern such as `^(\\w+\\s?)+$` can keep Python's `re` busy for hours on an ordinary message.
"""

import logging
import re

import regex

from tachy import Span, TachyError

log = logging.getLogger("tachy")
# The processor time that one pattern gets on one text. A sound pattern needs under a hundredth of it.
BASE_SECONDS = 0.02
SECONDS_PER_CHARACTER = 2e-6


class PatternError(TachyError, ValueError):
    """A user's regular expression does not compile."""


class UserPattern:
    """A pattern in the syntax of Python's `re`, which is also Rasa's."""

    def __init__(self, source: str, *, ignore_case: bool = False) -> None:
        self.source = source
        self._has_warned = False
        try:
            re.compile(source)  # `regex` accepts more, which the user's bot would not
            self._compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
        except (re.error, regex.error, OverflowError, RecursionError) as error:
            raise PatternError(f"bad regex {source!r}: {error}") from error

    def spans(self, text: str) -> list[Span]:
        """The range of each match. If time runs out, those found until then."""
        seconds = BASE_SECONDS + SECONDS_PER_CHARACTER * len(text)
        spans = []
        try:
            # Keeping the GIL stops other threads from using up this pattern's time.
            for match in self._compiled.finditer(text, timeout=seconds, concurrent=False):
                spans.append(Span(*match.span()))
        except TimeoutError:
            self._warn_once()
        return spans

    def _warn_once(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("the regex %r is too slow, and is cut short on some messages; simplify it", self.source)
