"""Cut a text into sentences of units: the tokens, or pairs of them, that the decoder reads as one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tachy import AlignedText
from tachy_models.words import TOKEN
from tachy_spelling.lexicon import SENTENCE_ENDS
from tachy_spelling.names import latitudes
from tachy_spelling.readings import Latitude, Reader, Readings
from tachy_spelling.vocabulary import Vocabulary

LONGEST_SENTENCE = 400  # tokens; an endless one is cut, which bounds the decoder's memory
Match = re.Match[str]


class Sentence(NamedTuple):
    """Each unit's readings, and its first and last token."""

    readings: list[Readings]
    firsts: list[Match]
    lasts: list[Match]

    def span(self, unit: int) -> tuple[int, int]:
        return self.firsts[unit].start(), self.lasts[unit].end()


def scan(aligned: AlignedText, reader: Reader, vocabulary: Vocabulary | None = None) -> Iterator[Sentence]:
    matches: list[Match] = []
    tokens: list[str] = []
    for match in TOKEN.finditer(aligned.text):
        if (token := match[0]) not in SENTENCE_ENDS:
            matches.append(match)
            tokens.append(token)
            if len(tokens) < LONGEST_SENTENCE:
                continue
        if tokens:
            yield _sentence(aligned, tokens, matches, reader, vocabulary)
            tokens, matches = [], []
    if tokens:
        yield _sentence(aligned, tokens, matches, reader, vocabulary)


def _sentence(
    aligned: AlignedText, tokens: list[str], matches: list[Match], reader: Reader, vocabulary: Vocabulary | None
) -> Sentence:
    allowed = latitudes(tokens, reader.lexicon)
    for at, match in enumerate(matches) if aligned.protected else ():
        if aligned.is_protected(*match.span()):
            allowed[at] = Latitude.LOCKED
    readings = (vocabulary or reader).read_all(tokens, allowed)
    firsts = lasts = matches
    # Beside a rare word, a space may be a stray one.
    gaps = {gap for at, own in enumerate(readings) if not own.is_common for gap in (at, at + 1)} - {0, len(tokens)}
    for at in sorted(gaps, reverse=True):
        left, right = tokens[at - 1], tokens[at]
        if (
            left.lower() + right in reader.lexicon.spellings
            and firsts[at] is lasts[at]
            and aligned.text[matches[at - 1].end() : matches[at].start()] == " "
            and allowed[at - 1] is allowed[at] is Latitude.FREE
            and not (vocabulary and (vocabulary.protects(left) or vocabulary.protects(right)))
        ):
            readings[at - 1 : at + 1] = [reader.read_pair(left, right)]
            firsts, lasts = firsts[:at] + firsts[at + 1 :], lasts[: at - 1] + lasts[at:]
    return Sentence(readings, firsts, lasts)
