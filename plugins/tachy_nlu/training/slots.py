"""Train the slot tagger, and give its files."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from tachy_models.packing import pack_arrays
from tachy_models.reading import find_words, tag_names, transition_penalties, word_texts
from tachy_models.scores import Scores
from tachy_nlu.codes import Codes, rows_of
from tachy_nlu.hints import Hints, phrase_key, words_within
from tachy_nlu.sentences import Encoder, Sentence
from tachy_nlu.slot_features import dense_inputs, feature_codes
from tachy_nlu.slots import equally_long
from tachy_nlu.training.descent import Lessons, descend
from tachy_nlu.training.export import tagger_graph
from tachy_nlu.training.network import Network
from tachy_nlu.training.variations import variations
from tachy_toolkit.labelled.datasets import Dataset, Example

Label = tuple[str, str | None, str | None]  # an entity, its role and its group
ENOUGH = 2500  # sentences; a smaller set is filled up with variations
MOST_VARIATIONS = 10  # for each example
LEAST_VARIATIONS = 0.25
EPOCHS = 10
STEPS = 1200  # that batches are made small enough to give
BATCH_WORDS = (64, 400)


def tagger_files(
    examples: Sequence[Example], dataset: Dataset, encoder: Encoder, hints: Hints, seed: int
) -> dict[str, Any]:
    """The files that SlotTagger reads, or none if no example has a slot."""
    labels = list(dict.fromkeys((s.entity, s.role, s.group) for example in examples for s in example.slots))
    if not labels:
        return {}
    filled = sum(1 for example in examples if example.slots)
    count = min(max(ENOUGH - len(examples), int(LEAST_VARIATIONS * filled)), MOST_VARIATIONS * filled)
    varied = [*examples, *variations(examples, dataset, count, random.Random(seed))]
    read = encoder.read([example.text for example in varied], hints)
    sentences = list(read.values())
    marks = sorted({mark for sentence in sentences for own in sentence.marks for mark in own})
    lessons, codes = _lessons([varied[number] for number in read], sentences, labels, marks)

    is_allowed = transition_penalties(tag_names([str(number) for number in range(len(labels))])) == 0
    network = Network(lessons[0].inputs.shape[-1], _parts(labels), is_allowed, np.random.default_rng(seed))
    words = sum(own.tags.size for own in lessons)
    batch_words = int(np.clip(math.ceil(EPOCHS * words / STEPS), *BATCH_WORDS))
    table = descend(network, lessons, len(codes), EPOCHS, batch_words, seed)
    return {
        "slots.onnx": tagger_graph(network, table),
        "slots.npz": pack_arrays({"codes": codes.astype(np.uint32), "transitions": network.transitions}),
        "slots.json": {"labels": labels, "marks": marks, "synonyms": _synonyms(examples, dataset)},
    }


def text_key(text: str) -> str:
    return phrase_key(word_texts(text))


def _synonyms(examples: Sequence[Example], dataset: Dataset) -> dict[str, Any]:
    synonyms = {f":{text_key(text)}": value for text, value in dataset.synonyms.items()}
    for text, _, slots in examples:
        for slot in slots:
            if slot.value is not None:
                synonyms[f"{slot.entity}:{text_key(text[slot.start : slot.end])}"] = slot.value
    return synonyms


def _lessons(
    examples: Sequence[Example], sentences: Sequence[Sentence], labels: list[Label], marks: list[str]
) -> tuple[list[Lessons], Codes]:
    """The lessons of each length, and the features that get a vector: those that occur more than once."""
    label_numbers = {label: number for number, label in enumerate(labels)}
    mark_numbers = {mark: number for number, mark in enumerate(marks)}
    lessons = []
    for numbers in equally_long(sentences, most_words=10**9):
        group = [sentences[number] for number in numbers]
        codes = feature_codes(group, [examples[number].intent for number in numbers])
        tags = np.array([_tags(examples[number], label_numbers) for number in numbers]).T
        lessons.append(Lessons(dense_inputs(group, mark_numbers), codes, tags))
    found, counts = np.unique(np.concatenate([own.rows.ravel() for own in lessons]), return_counts=True)
    known = found[counts > 1]
    return [own._replace(rows=rows_of(own.rows, known)) for own in lessons], known


def _tags(example: Example, label_numbers: dict[Label, int]) -> list[int]:
    """In the order of `tag_names`. Of two slots that overlap, the first is kept."""
    words = find_words(example.text)
    tags = [0] * len(words)
    for slot in example.slots:
        inside = words_within(words, slot.start, slot.end)
        if any(tags[at] for at in inside):
            continue
        opening = 1 + label_numbers[slot.entity, slot.role, slot.group]
        for at in inside:
            tags[at] = opening if at == inside.start else opening + len(label_numbers)
    return tags


def _parts(labels: list[Label]) -> Scores:
    """[part, tag]. A name such as `fromloc.city_name` is a role and an entity in one, so its halves are parts too."""
    tags_of_part: dict[tuple[str, ...], list[int]] = defaultdict(list)
    tags_of_part["outside",].append(0)
    for tag, (edge, (entity, role, group)) in enumerate(((e, label) for e in "BI" for label in labels), 1):
        parts = [("tag", str(tag)), ("edge", edge), *(("name", name) for name in entity.split("."))]
        if role:
            parts.append(("role", role))
        if group:
            parts.append(("group", group))
        for part in parts:
            tags_of_part[part].append(tag)
    matrix = np.zeros((len(tags_of_part), 1 + 2 * len(labels)), np.float32)
    for row, tags in zip(matrix, tags_of_part.values(), strict=True):
        row[tags] = 1
    return matrix
