"""The slot tagger: a CRF, shown other values in each slot so that it learns from the words around them."""

import random
import string
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pycrfsuite

from tachy import Slot
from tachy_models.reading import find_words, penalty
from tachy_nlu.features import Hints, phrase_key, word_features
from tachy_toolkit.labelled.datasets import Dataset, Example

# A small set is filled up with variations, towards this many sentences. A CRF's time grows with the square of its
# labels, so many labels get fewer.
ENOUGH, EFFORT = 2500, 1_500_000
MOST_VARIATIONS = 8
TRUSTED_HINT = 6  # the weight of a lookup or regex that has only ever marked one slot
UNSEEN = 0.4  # the share of swapped values that are made up


def fit_tagger(examples: Sequence[Example], dataset: Dataset, hints: Hints, seed: int) -> dict[str, Any]:
    """The content of `slots.json`."""
    labels = list(dict.fromkeys((slot.entity, slot.role) for example in examples for slot in example.slots))
    synonyms: dict[str, Any] = {f":{text_key(text)}": value for text, value in dataset.synonyms.items()}
    for text, _, slots in examples:
        synonyms |= {f"{s.entity}:{text_key(text[s.start : s.end])}": s.value for s in slots if s.value is not None}
    content = {"labels": labels, "synonyms": synonyms, "tags": [], "weights": {}, "transitions": []}
    if not labels:
        return content
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.03, "c2": 0.05, "max_iterations": 50}, verbose=False)
    variations = _variations(examples, dataset, min(ENOUGH, EFFORT // len(labels) ** 2), random.Random(seed))
    tags_of_mark = defaultdict[str, set[str]](set)
    for number, example in enumerate([*examples, *variations]):
        words = find_words(example.text)
        tags = ["O"] * len(words)
        for slot in example.slots:
            inside = [at for at, word in enumerate(words) if word.start() < slot.end and slot.start < word.end()]
            for at in inside if all(tags[at] == "O" for at in inside) else ():
                tags[at] = f"{'B' if at == inside[0] else 'I'}-{labels.index((slot.entity, slot.role))}"
        marks = hints.marks(example.text, words)
        trainer.append(word_features([word[0] for word in words], marks, example.intent), tags)
        for own, tag in zip(marks, tags, strict=True) if number < len(examples) else ():
            for mark in own:
                tags_of_mark[mark].add(tag)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(path := str(Path(folder, "crf")))
        with (tagger := pycrfsuite.Tagger()).open(path):
            model = tagger.info()
    tags, weights = sorted(model.labels), defaultdict(list)
    for (feature, tag), weight in model.state_features.items():
        weights[feature].append((tags.index(tag), round(weight, 3)))
    for mark, (tag, *others) in tags_of_mark.items():
        if not others and tag != "O":
            weights[f"h {mark}"].append((tags.index(tag), TRUSTED_HINT))
    transitions = [[penalty(before, tag) or model.transitions.get((before, tag), 0) for tag in tags] for before in tags]
    return content | {"tags": tags, "weights": weights, "transitions": transitions}


def text_key(text: str) -> str:
    return phrase_key([word[0] for word in find_words(text)])


def _variations(examples: Sequence[Example], dataset: Dataset, enough: int, rng: random.Random) -> Iterator[Example]:
    values = defaultdict(list)
    for text, _, slots in examples:
        for slot in slots:
            values[slot.entity].append(text[slot.start : slot.end])
    for entity, own in values.items():
        listed = dataset.lookups.get(entity, [])
        own += [text for text, value in dataset.synonyms.items() if value in own]
        own += rng.sample(listed, min(len(listed), len(own)))
    filled = [example for example in examples if example.slots]
    count = min(MOST_VARIATIONS * len(filled), max(enough - len(examples), len(filled) // 4))
    for text, intent, slots in rng.choices(filled, k=count):
        new, moved, done = "", list[Slot](), 0
        for slot in sorted(slots, key=lambda slot: slot.start):
            if slot.start >= done:
                value = rng.choice(values[slot.entity])
                value = _made_up(value, rng) if rng.random() < UNSEEN else value
                value = value.lower() if rng.random() < 0.25 else value
                new += text[done : slot.start]
                moved.append(slot._replace(start=len(new), end=len(new) + len(value)))
                new, done = new + value, slot.end
        yield Example(new + text[done:], intent, moved)


def _made_up(value: str, rng: random.Random) -> str:
    """Other letters in the same shape. A value with digits keeps its letters, which are its units or its prefix."""
    if any(map(str.isdigit, value)):
        return value
    letters = (rng.choice(string.ascii_lowercase) if char.isalpha() else char for char in value)
    return "".join(new.upper() if old.isupper() else new for old, new in zip(value, letters, strict=True))
