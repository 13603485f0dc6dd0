"""Train an NLU model from start to finish."""

import io
import random
import re
import string
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tachy import Config, Pipeline, TachyError
from tachy_models import ModelFolder, write_folder
from tachy_models.reading import find_words
from tachy_nlu.custom import SlotTagger
from tachy_nlu.encoder import FILES, Encoder
from tachy_nlu.features import Hints
from tachy_nlu.training.export import classifier_graph
from tachy_nlu.training.intents import calibrate, fit_classifier
from tachy_nlu.training.sentences import Sentence, as_corrected, encode
from tachy_nlu.training.slots import fit_tagger, text_key
from tachy_toolkit.labelled.datasets import Dataset, Example
from tachy_toolkit.terminal import with_progress

FOLDS, ENOUGH_HELD_OUT, GIBBERISH = 5, 600, 60
SLOT_TRIAL = 3000  # at most this many examples train the tagger that is scored


class HeldOut(NamedTuple):
    """Scores on examples that the scored models had not seen. None where there were too few to tell."""

    examples: int
    accuracy: float | None
    slot_f1: float | None
    slot_examples: int  # how many the scored tagger learned from


def train_nlu(dataset: Dataset, config: Config, output: Path, *, score: bool = True, seed: int = 0) -> HeldOut:
    """Write a model to `output`. The spelling stage of `config` corrects the examples first."""
    corrector = Pipeline(config, until="correct")
    rng, shipped, hints = random.Random(seed), ModelFolder("encoder"), _hints(dataset)
    encoder = Encoder(shipped)
    results = corrector.pipe((example.text for example in dataset.examples), until="correct")
    examples = [example for example in map(as_corrected, dataset.examples, results) if find_words(example.text)]
    intents = sorted({example.intent for example in examples})
    if not intents:
        raise TachyError("no example has a word in it")
    # An intent's name often says what it means, and the encoder reads many languages.
    names = [Example(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name), name, []) for name in intents]
    names = [name for name in names if re.search(r"[^\W\d]{3}", name.text)]
    others = [*shipped.json("background.json")["sentences"], *(_gibberish(rng) for _ in range(GIBBERISH))]
    everything = [*examples, *names, *(Example(text, "", []) for text in others)]
    with ThreadPoolExecutor() as pool:  # onnxruntime and liblinear release the GIL
        vectors = pool.map(lambda example: encode(example, hints, encoder), everything)
        encoded = list(with_progress(vectors, "Reading the examples", len(everything)))
        sentences, named, background = (
            encoded[: len(examples)],
            encoded[len(examples) : -len(others)],
            encoded[-len(others) :],
        )
        splits = _splits(sentences, rng)
        parts = [sentences, *(seen for seen, _ in splits)]
        fitting = (fit_classifier([*part, *named], background, intents) for part in parts)
        classifier, *trials = with_progress(fitting, "Learning the intents", len(parts))
    held_out = [sentence for _, unseen in splits for sentence in unseen]
    scores = np.vstack(
        [np.zeros((0, len(intents))), *(one.scores(unseen) for one, (_, unseen) in zip(trials, splits, strict=True))]
    )
    right = np.array([intents.index(sentence.example.intent) for sentence in held_out], np.int64)
    null, factor = calibrate(scores, right)

    lessons = [examples, *([sentence.example for sentence in seen[:SLOT_TRIAL]] for seen, _ in splits[:1] if score)]
    tagging = (fit_tagger(part, dataset, hints, seed) for part in lessons)
    tagger, *trial = with_progress(tagging, "Learning the slots", len(lessons))

    np.savez_compressed(
        stored := io.BytesIO(), vectors=np.array([sentence.vector for sentence in sentences], np.float16)
    )
    description = {"intents": intents, "grams": classifier.grams, "rarest": classifier.rarest}
    files: dict[str, Any] = {
        "intents.onnx": classifier_graph(classifier, null, factor),
        "intents.json": description | {"lookups": hints.lookups, "regexes": hints.regexes},
        "slots.json": tagger,
        "examples.json": {"examples": [example[:2] for example in examples]},
        "examples.npz": stored.getvalue(),
    }
    # The folder gets its own copy of the encoder, so that a later release cannot change what it means.
    write_folder(output, "nlu", {**files, **{name: shipped.read(name) for name in FILES}})
    accuracy = float(((scores.argmax(1) == right) & (scores.max(1) > null)).mean()) if held_out else None
    return HeldOut(
        len(held_out), accuracy, _slot_f1(SlotTagger(trial[0]), splits[0][1]) if trial else None, len(lessons[-1])
    )


def _hints(dataset: Dataset) -> Hints:
    tables = defaultdict[str, list[str]](list)
    for name, entries in dataset.lookups.items():
        for key in set(map(text_key, entries)):
            tables[key].append(name)
    return Hints(dict(sorted(tables.items())), dataset.regexes)


def _gibberish(rng: random.Random) -> str:
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(rng.randint(1, 3)))


def _splits(sentences: Sequence[Sentence], rng: random.Random) -> list[tuple[list[Sentence], list[Sentence]]]:
    """Folds in which every intent has its share. Copies of a text stay together, and a large set needs only one."""
    texts = defaultdict[str, dict[str, None]](dict)
    shuffled = rng.sample(list(sentences), len(sentences))
    for sentence in shuffled:
        texts[sentence.example.intent][sentence.example.text.lower()] = None
    dealt = (text for own in texts.values() if len(own) > 1 for text in own)
    fold_of = {text: at % FOLDS for at, text in enumerate(dealt)}
    splits = []
    for fold in sorted(set(fold_of.values()))[: -(-ENOUGH_HELD_OUT * FOLDS // len(sentences))]:
        is_unseen = [fold_of.get(sentence.example.text.lower()) == fold for sentence in shuffled]
        seen, unseen = (
            [s for s, flag in zip(shuffled, is_unseen, strict=True) if flag is side] for side in (False, True)
        )
        splits.append((seen, unseen))
    return splits


def _slot_f1(tagger: SlotTagger, unseen: Sequence[Sentence]) -> float | None:
    right = total = 0
    for example, words, marks, _ in unseen:
        got, wanted = (
            {(slot.entity, slot.role, slot.start, slot.end) for slot in slots}
            for slots in (tagger.slots(words, marks, example.intent), example.slots)
        )
        right, total = right + len(got & wanted), total + len(got) + len(wanted)
    return 2 * right / total if total else None
