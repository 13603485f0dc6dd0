"""The teacher is what `tachy train nlu` makes of MASSIVE. Its SVMs and its CRF err in other places than an LSTM."""

from collections.abc import Sequence
from pathlib import Path

from tachy import Config, Slot, Understanding
from tachy_models.folder import MANIFEST
from tachy_models.reading import find_words
from tachy_nlu.hints import words_within
from tachy_nlu.model import Model, open_model
from tachy_nlu.training.building import train_nlu
from tachy_toolkit.labelled.datasets import Dataset
from training import sources
from training.nlu.examples import Utterance
from training.nlu.lessons import Lesson


def trained_teacher(rows: Sequence[sources.Row], folder: Path, seed: int) -> Model:
    if not (folder / MANIFEST).exists():
        dataset = Dataset()
        for row in rows:
            slots = [Slot(entity["entity"], entity["start"], entity["end"]) for entity in row["entities"]]
            dataset.add("MASSIVE", row["text"], row["intent"], slots)
        train_nlu(dataset, Config([]), folder, score=False, seed=seed)
    return open_model(folder)


def taught(teacher: Model, utterances: Sequence[Utterance], own_share: float) -> list[Lesson]:
    """The teacher's answers. `own_share` of each intent comes from the utterance's label instead."""
    texts = [" ".join(utterance.tokens) for utterance in utterances]
    answers = teacher.understand([text.lower() for text in texts])  # MASSIVE has no capitals
    lessons = []
    for utterance, text, answer in zip(utterances, texts, answers, strict=True):
        intents = _chances(answer, 1 - own_share)
        intents[utterance.intent] = intents.get(utterance.intent, 0) + own_share
        is_trusted = answer.intent is not None and utterance.intent in (None, answer.intent.name)
        tokens = [word[0] for word in find_words(text)]
        if tokens:
            lessons.append(Lesson(tokens, _tags(text, answer.slots) if is_trusted else [], intents))
    return lessons


def _chances(answer: Understanding, total: float) -> dict[str | None, float]:
    """The ranking's confidences, scaled to add up to `total`."""
    ranked = sum(intent.confidence for intent in answer.ranking)
    if not ranked:
        return {None: total}
    return {intent.name: total * intent.confidence / ranked for intent in answer.ranking}


def _tags(text: str, slots: Sequence[Slot]) -> list[str]:
    words = find_words(text)
    tags = ["O"] * len(words)
    for slot in slots:
        inside = words_within(words, slot.start, slot.end)
        for at in inside:
            edge = "B" if at == inside.start else "I"
            tags[at] = f"{edge}-{slot.entity}"
    return tags
