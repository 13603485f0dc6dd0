"""Cut a text into sentences of units: the tokens, or pairs of them, that the decoder reads as one."""

from collections.abc import Iterator
from typing import NamedTuple

from tachy import AlignedText
from tachy_models.words import TOKEN
from tachy_spelling.lexicon import SENTENCE_ENDS
from tachy_spelling.names import latitudes
from tachy_spelling.readings import Latitude, Reader, Readings
from tachy_spelling.vocabulary import Vocabulary

LONGEST_SENTENCE = 400  # tokens; an endless one is cut, which bounds the decoder's memory


class Sentence(NamedTuple):
    text: str  # the whole text that the spans refer to
    spans: list[tuple[int, int]]
    readings: list[Readings]


def scan(aligned: AlignedText, reader: Reader, vocabulary: Vocabulary | None = None) -> Iterator[Sentence]:
    tokens: list[str] = []
    spans: list[tuple[int, int]] = []
    for match in TOKEN.finditer(aligned.text):
        token = match[0]
        ends = token in SENTENCE_ENDS
        if not ends:
            tokens.append(token)
            spans.append(match.span())
        if tokens and (ends or len(tokens) == LONGEST_SENTENCE):
            yield _sentence(aligned, tokens, spans, reader, vocabulary)
            tokens, spans = [], []
    if tokens:
        yield _sentence(aligned, tokens, spans, reader, vocabulary)


def _sentence(
    aligned: AlignedText, tokens: list[str], spans: list[tuple[int, int]], reader: Reader, vocabulary: Vocabulary | None
) -> Sentence:
    allowed = latitudes(tokens, reader.lexicon)
    if aligned.protected:
        allowed = [
            Latitude.LOCKED if aligned.is_protected(*span) else own for span, own in zip(spans, allowed, strict=True)
        ]
    readings = vocabulary.read(tokens, allowed) if vocabulary else list(map(reader.read, tokens, allowed))
    syllables, joined = reader.lexicon.spellings, len(tokens)
    for at in range(len(tokens) - 1, 0, -1):
        if (readings[at - 1].is_common and readings[at].is_common) or at == joined:
            continue
        left, right = tokens[at - 1 : at + 1]
        if (
            left.lower() + right in syllables
            and aligned.text[spans[at - 1][1] : spans[at][0]] == " "
            and allowed[at - 1] is allowed[at] is Latitude.FREE
            and not (vocabulary and (vocabulary.protects(left) or vocabulary.protects(right)))
        ):
            readings[at - 1 : at + 1] = [reader.read_pair(left, right)]
            spans[at - 1 : at + 1] = [(spans[at - 1][0], spans[at][1])]
            joined = at - 1
    return Sentence(aligned.text, spans, readings)
