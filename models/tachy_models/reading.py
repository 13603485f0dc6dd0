"""What every NLU model here does before and after its network."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tachy import Intent
from tachy_models.scores import Scores
from tachy_models.words import TOKEN, is_word

RANKED = 8  # intents
BROKEN_SLOT = -20.0  # the score of an I- tag that continues nothing
LIKELY_TAGS = 5  # for each word, besides O
_PLAIN_TEXT = re.compile("[A-Za-zÀ-ÖØ-öø-ưẠ-ỹ ]*+")  # only a short cut: most texts are like this
_PLAIN_WORD = re.compile("[^ ]+")

Ranked = tuple[Intent | None, list[Intent]]  # the intent, and the ranking


def find_words(text: str) -> list[re.Match[str]]:
    """Segmented words (`Đà_Nẵng`) are read as their syllables."""
    if _PLAIN_TEXT.fullmatch(text):
        return list(_PLAIN_WORD.finditer(text))
    return [match for match in TOKEN.finditer(text.replace("_", " ")) if is_word(match[0])]


def word_texts(text: str) -> list[str]:
    """The words that `find_words` finds, without their places, which is much quicker."""
    if _PLAIN_TEXT.fullmatch(text):
        return text.split()
    return list(filter(is_word, TOKEN.findall(text.replace("_", " "))))


def rank(chances: Scores, names: Sequence[str]) -> Ranked:
    return rank_rows(chances[None], names)[0]


def rank_rows(chances: Scores, names: Sequence[str]) -> list[Ranked]:
    """For each row of chances. A chance beyond those of `names` is that of no intent."""
    orders = (-chances).argsort(kind="stable")[:, : RANKED + 1].tolist()
    null = len(names)
    ranked = []
    for order, row in zip(orders, chances.tolist(), strict=True):
        # To three places. `round` takes several times as long when it is given the places.
        ranking = [Intent(names[at], round(row[at] * 1000) / 1000) for at in order if at != null]
        intent = None if order[0] == null else ranking[0]
        ranked.append((intent, ranking[:RANKED]))
    return ranked


def tag_names(labels: Sequence[str]) -> list[str]:
    """O, then a B- tag to begin each label, then an I- tag to go on with each."""
    return ["O", *(f"{edge}-{label}" for edge in "BI" for label in labels)]


def penalty(before: str, tag: str) -> float:
    """An I- tag only ever continues its own slot."""
    return BROKEN_SLOT if tag.startswith("I-") and tag[2:] != before[2:] else 0.0


def transition_penalties(tags: Sequence[str]) -> Scores:
    return np.array([[penalty(before, tag) for tag in tags] for before in tags], np.float32)


def best_path(emissions: Scores, transitions: Scores, openings: Scores) -> list[int]:
    """Viterbi's search for the tags with the highest total score."""
    steps = transitions + emissions[1:, None, :]
    (path,) = _best_paths((openings + emissions[0])[None], steps[:, None]).T.tolist()
    return list(path)


def likely_paths(emissions: Scores, transitions: Scores) -> list[list[int]]:
    """The same for equally long sentences, as [word, sentence, tag], among each word's likely tags.

    Tag 0 is O. It is always among them, and a sentence starts as if after it.
    """
    length, sentences, tags = emissions.shape
    count = min(LIKELY_TAGS + 1, tags)
    costs = -emissions
    costs[..., 0] = -np.inf
    likely = costs.argpartition(count - 1)[..., :count]
    word_numbers = np.arange(length)[:, None]
    sentence_numbers = np.arange(sentences)
    scores = emissions[word_numbers[..., None], sentence_numbers[:, None], likely]
    steps = transitions[likely[:-1, :, :, None], likely[1:, :, None, :]] + scores[1:, :, None, :]
    choices = _best_paths(transitions[0, likely[0]] + scores[0], steps)
    paths: list[list[int]] = likely[word_numbers, sentence_numbers, choices].T.tolist()
    return paths


def _best_paths(totals: Scores, steps: Scores) -> NDArray[np.intp]:
    """[word, sentence], from the first word's [sentence, tag] and each later one's [sentence, tag before, tag]."""
    origins = []
    for step in steps:
        through = totals[:, :, None] + step
        origins.append(through.argmax(1))
        totals = np.maximum.reduce(through, axis=1)
    sentence_numbers = np.arange(len(totals))
    choices = [totals.argmax(1)]
    for origin in reversed(origins):
        choices.append(origin[sentence_numbers, choices[-1]])
    return np.array(choices[::-1])
