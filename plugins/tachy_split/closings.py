"""Find where a message's closing particles, thanks and punctuation begin."""

from collections.abc import Sequence

from tachy_models.words import is_word
from tachy_split.language import LANGUAGE, entries, plain

_PARTICLES = entries(LANGUAGE["closing"]["particles"])
_PERSONS = entries(LANGUAGE["closing"]["persons"])
_THANKS = entries(LANGUAGE["closing"]["thanks"])
_AFTER_THANKS = entries(LANGUAGE["closing"]["after_thanks"])
_PHRASES = _PARTICLES | _PERSONS | _THANKS | _AFTER_THANKS
_LAST_WORDS = frozenset(phrase.split()[-1] for phrase in _PHRASES)
_LONGEST_PHRASE = max(len(phrase.split()) for phrase in _PHRASES)


def closing_start(tokens: Sequence[str]) -> int:
    """The number of tokens before the closing. Adding more of a closing to a message never changes it."""
    start = at = len(tokens)
    is_thanking = False  # the phrase after `at` is thanks, or leads up to it
    while at:
        if not is_word(tokens[at - 1]):
            start = at - 1 if start == at else start
            at -= 1
            continue
        phrase = _phrase_before(tokens, at)
        if phrase is None:
            break
        may_be_a_name = phrase in _PERSONS and tokens[at - 1].istitle() and not is_thanking
        closes_alone = phrase not in _AFTER_THANKS and not may_be_a_name
        is_thanking = phrase in _THANKS or (is_thanking and phrase in _PARTICLES)
        extends_closing = phrase in _THANKS or (start == at and closes_alone)
        at -= len(phrase.split())
        if extends_closing:
            start = at
    return start


def _phrase_before(tokens: Sequence[str], end: int) -> str | None:
    if plain(tokens[end - 1]) not in _LAST_WORDS:
        return None
    for start in range(max(end - _LONGEST_PHRASE, 0), end):
        phrase = plain(" ".join(tokens[start:end]))
        if phrase in _PHRASES:
            return phrase
    return None
