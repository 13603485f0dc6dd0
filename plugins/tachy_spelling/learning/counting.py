"""Learn a vocabulary from a bot's labelled examples. Nothing is trained: they are proofread and counted."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from tachy import Edit
from tachy_models.words import TOKEN, is_word
from tachy_spelling.candidates import LONGEST_WORD
from tachy_spelling.conventions import usual_tone_style
from tachy_spelling.corrector import Corrector
from tachy_spelling.learning.abbreviations import learn_short_forms
from tachy_spelling.learning.proofreading import Proofread, proofread
from tachy_spelling.lexicon import SENTENCE_ENDS
from tachy_spelling.model import SpellingModel
from tachy_spelling.settings import SpellingSettings
from tachy_spelling.short_forms import short_forms
from tachy_spelling.syllables import is_syllable
from tachy_spelling.vocabulary import ANY_NUMBER, EDGE, Vocabulary
from tachy_toolkit.labelled.datasets import Dataset, Example

LONGEST_NAME = 8  # words; a longer entity is free text, such as a message to send
REPEATED = 2  # messages that must share a pair, so that nothing private is kept
_UNSURE = "\ufffd"  # stands in for a word that is not to be counted


def learn_vocabulary(
    dataset: Dataset, messages: Iterable[str] = (), *, terms: Iterable[str] = (), model: SpellingModel | None = None
) -> Vocabulary:
    """`messages` are unlabelled ones that the bot was sent. `terms` are further phrases never to cut or correct."""
    model = model or SpellingModel.open()
    corrector = Corrector(model, SpellingSettings())
    examples = dataset.examples
    lines = proofread([example.text for example in examples], corrector)
    traffic = proofread(list(dict.fromkeys(messages)), corrector)

    listed = [*dataset.synonyms, *dataset.synonyms.values(), *terms]
    listed += [entry for entries in dataset.lookups.values() for entry in entries]
    listed = [" ".join(unicodedata.normalize("NFC", entry).split()) for entry in listed]
    values = [value for example, line in zip(examples, lines, strict=True) for value in _values(example, line)]
    sentences = list(dict.fromkeys(map(_sure_words, lines)))
    names = [*listed, *filter(_is_name, [*values, *_capitalised_runs(sentences)])]
    names = [name for name in dict.fromkeys(names) if 0 < len(name.split()) <= LONGEST_NAME]

    pairs = Counter(pair for sentence in sentences for pair in _pairs(f"{EDGE} {sentence} {EDGE}"))
    pairs.update(pair for name in names for pair in _pairs(name))
    in_traffic = Counter(pair for line in traffic for pair in set(_pairs(_sure_words(line))))
    pairs.update({pair: count for pair, count in in_traffic.items() if count >= REPEATED and _is_plain(pair)})
    return Vocabulary(
        words=_own_words([*sentences, *names]),
        names=sorted(names),
        pairs=dict(sorted(pairs.items())),
        short_forms=learn_short_forms(lines, [example.intent for example in examples], traffic, model.lexicon),
        patterns=list(dict.fromkeys(pattern for _, pattern in dataset.regexes)),
        tone_style=usual_tone_style("\n".join([*(line.typed.text for line in lines), *listed])),
    )


def _sure_words(line: Proofread) -> str:
    unsure = [Edit(doubt.start, doubt.end, _UNSURE) for doubt in line.doubts]
    return line.typed.apply([*line.edits, *unsure]).text


def _values(example: Example, line: Proofread) -> Iterator[str]:
    """Its entity values, with their typos mended. A value is more often a rare word than a slip, so not all are."""
    if not example.slots:
        return
    mended = line.typed.apply(edit for edit in line.edits if edit.kind != "teencode")
    tokens = [(token, mended.to_original(*token.span())) for token in TOKEN.finditer(mended.text)]
    for slot in example.slots:
        inside = [token for token, source in tokens if slot.start <= source.start and source.end <= slot.end]
        if inside:
            yield " ".join(mended.text[inside[0].start() : inside[-1].end()].split())


def _capitalised_runs(sentences: Sequence[str]) -> Iterator[str]:
    """Two or more words in title case, inside a sentence: `gói Bạn Hiền`."""
    for sentence in sentences:
        for is_title, run in groupby(sentence.split()[1:], lambda word: word.istitle() and word.isalpha()):
            words = list(run)
            if is_title and len(words) > 1:
                yield " ".join(words)


def _is_name(value: str) -> bool:
    """Ordinary words without marks may be any others that have lost theirs, so they cannot be protected."""
    words = [token for token in TOKEN.findall(value) if token.isalpha()]
    is_ambiguous = value.isascii() and all(
        is_syllable(word) or word.lower() in short_forms("customer") for word in words
    )
    return not is_ambiguous or (len(words) > 1 and value.istitle())


def _own_words(texts: Sequence[str]) -> list[str]:
    """Each in lower case if it is ever written so."""
    spellings: dict[str, str] = {}
    for token in dict.fromkeys(token for text in texts for token in TOKEN.findall(text)):
        word = token.lower()
        is_own = token.isalpha() and len(token) <= LONGEST_WORD and not is_syllable(word)
        if is_own and word not in short_forms("customer"):
            spellings[word] = token if token.islower() else spellings.get(word, token)
    return sorted(spellings.values())


def _pairs(text: str) -> Iterator[str]:
    for first, second in pairwise(map(_as_counted, TOKEN.findall(text))):
        if _UNSURE not in (first, second) and (is_word(first) or is_word(second)):
            yield f"{first} {second}"


def _as_counted(token: str) -> str:
    if token in SENTENCE_ENDS:
        return EDGE
    if token[0].isdigit():
        return ANY_NUMBER
    if not token.isalpha():
        return f"a{ANY_NUMBER}" if is_word(token) else token  # all codes are alike
    return token.lower() if is_syllable(token) else token


def _is_plain(pair: str) -> bool:
    return all(is_syllable(word) or not word.isalpha() for word in pair.split())
