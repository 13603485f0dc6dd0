"""The encoder's text as numbers, and what the student sees of it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor

from tachy_models.training.fitting import DEVICE
from tachy_models.training.student import feature_tensor, repeated_words
from tachy_models.words import WordFeatures, unaccent, word_key
from training.encoder import texts
from training.encoder.teacher import NO_WORD, Numbered
from training.nlu.examples import words
from training.students import student_words

CHAT_WORDS = 11_000  # the commonest ones get a vector of their own
PARAPHRASE_COPIES = 4
LOWER_CASE = 0.5  # the share of sentences that the student reads so
UNACCENTED = 0.03
LOST_MARKS = 0.02  # the share of single words that it reads without diacritics


class Corpus:
    """A sentence is a row of numbers into `spellings`, every distinct token as it was written."""

    def __init__(self, data: Path) -> None:
        chat = texts.chat(data)
        self.words = student_words(data, repeated_words(chat)[:CHAT_WORDS])
        self._numbers = {"": NO_WORD}
        paraphrases = [self._numbered(map(words, group)) for group in texts.paraphrases()]
        commands = [self._numbered(map(words, group)) for group in texts.command_groups()]
        self.groups = paraphrases + commands
        copies = [sentence for group in paraphrases for sentence in group] * (PARAPHRASE_COPIES - 1)
        self.tables = _by_length(self._numbered(chat) + copies)
        self.spellings = list(self._numbers)

        as_written = [spelling or "_" for spelling in self.spellings]
        lower_case = [word.lower() for word in as_written]
        unaccented = [unaccent(word) or word for word in lower_case]
        features = WordFeatures([word_key(word) for word in self.words])
        forms = feature_tensor(features, [as_written, lower_case, unaccented], [0, 0, 0]).to(DEVICE)
        self._as_written, self._lower_case, self._unaccented = forms

    def _numbered(self, sentences: Iterable[list[str]]) -> list[Numbered]:
        return [[self._numbers.setdefault(token, len(self._numbers)) for token in tokens] for tokens in sentences]

    def as_typed(self, sentences: Tensor) -> Tensor:
        """The student's features. It often gets less than its teacher, which sees every diacritic."""
        chance = torch.rand(len(sentences), 1, 1, device=DEVICE)
        features = self._lower_case[sentences].where(chance < LOWER_CASE, self._as_written[sentences])
        is_bare = (chance < UNACCENTED) | (torch.rand(*sentences.shape, 1, device=DEVICE) < LOST_MARKS)
        return self._unaccented[sentences].where(is_bare, features)


def _by_length(sentences: list[Numbered]) -> list[Tensor]:
    by_length = defaultdict(list)
    for sentence in sentences:
        by_length[len(sentence)].append(sentence)
    return [torch.tensor(group, device=DEVICE) for group in by_length.values()]
