"""Train an NLU model from start to finish."""

import random
import re
import string
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from tachy import Config, Pipeline, Slot, TachyError
from tachy_models import ModelFolder, write_folder
from tachy_models.packing import pack_arrays
from tachy_models.reading import word_texts
from tachy_nlu.hints import Hints
from tachy_nlu.intents import Calibration, Classifier
from tachy_nlu.sentences import ENCODER_FILES, Encoder, Sentence
from tachy_nlu.slots import SlotTagger
from tachy_nlu.training.calibrating import UNTESTED, calibrate
from tachy_nlu.training.correcting import as_corrected
from tachy_nlu.training.folds import Fold, folds_of
from tachy_nlu.training.intents import fit_classifier
from tachy_nlu.training.slots import tagger_files, text_key
from tachy_toolkit.labelled.datasets import Dataset, Example
from tachy_toolkit.terminal import with_progress

GIBBERISH = 60  # sentences among the background
SLOT_TRIAL = 2000  # at most this many examples train the tagger that is scored
_GAP_IN_NAME = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_THREE_LETTERS = re.compile(r"[^\W\d]{3}")


class HeldOut(NamedTuple):
    """Scores on examples that the scored models had not seen. None where there were too few to tell."""

    examples: int
    accuracy: float | None
    slot_f1: float | None
    slot_examples: int  # how many the scored tagger learned from


def train_nlu(dataset: Dataset, config: Config, output: Path, *, score: bool = True, seed: int = 0) -> HeldOut:
    """Write a model to `output`. The spelling stage of `config` corrects the examples first."""
    with Pipeline(config, until="correct") as corrector:
        results = corrector.pipe((example.text for example in dataset.examples), until="correct")
        examples = [example for example in map(as_corrected, dataset.examples, results) if word_texts(example.text)]
    if not examples:
        raise TachyError("no example has a word in it")
    with threadpool_limits(1):  # the matrices are too small to gain from threads
        training = _Training(dataset, examples, seed)
        files, accuracy = training.intent_files()
        files |= training.slot_files(examples)
        slot_f1, slot_examples = training.try_slots() if score else (None, 0)
    write_folder(output, "nlu", files)
    return HeldOut(sum(len(fold.unseen) for fold in training.folds), accuracy, slot_f1, slot_examples)


class _Training:
    def __init__(self, dataset: Dataset, examples: list[Example], seed: int) -> None:
        rng = random.Random(seed)
        self._dataset = dataset
        self._examples = examples
        self._seed = seed
        self._shipped = ModelFolder("encoder")
        self._encoder = Encoder(self._shipped)
        self._hints = _hints(dataset)
        self._intents = sorted({example.intent for example in examples})
        numbers = {intent: number for number, intent in enumerate(self._intents)}
        self._labels = np.array([numbers[example.intent] for example in examples])
        self._sentences = self._read([example.text for example in examples])
        # An intent's name often says what it means, so it counts as an example.
        self._names = self._encoder.read([_as_words(intent) for intent in self._intents], self._hints)
        gibberish = [_gibberish(rng) for _ in range(GIBBERISH)]
        self._background = self._read([*self._shipped.json("background.json")["sentences"], *gibberish])
        self.folds = folds_of(examples, rng)

    def _read(self, texts: Sequence[str]) -> list[Sentence]:
        return list(self._encoder.read(texts, self._hints).values())

    def intent_files(self) -> tuple[dict[str, Any], float | None]:
        """Every file but the tagger's, and the held-out accuracy."""
        parts = [range(len(self._examples)), *(fold.seen for fold in self.folds)]
        classifier, *trials = map(self._classifier, with_progress(parts, "Learning the intents"))
        calibration, accuracy = self._calibrated(trials) if trials else (UNTESTED, None)
        description = {
            "intents": self._intents,
            "calibration": calibration._asdict(),
            "lookups": self._hints.lookups,
            "regexes": self._hints.regexes,
        }
        files = {
            "intents.json": description,
            "intents.npz": pack_arrays(classifier._asdict()),
            "examples.json": {"examples": [[example.text, example.intent] for example in self._examples]},
        }
        # The folder gets its own copy of the encoder, so that a later release cannot change what it means.
        return files | {name: self._shipped.read(name) for name in ENCODER_FILES}, accuracy

    def _classifier(self, numbers: Sequence[int]) -> Classifier:
        sentences = [*(self._sentences[number] for number in numbers), *self._names.values()]
        labels = [*self._labels[numbers], *self._names]
        return fit_classifier(sentences, labels, self._background, len(self._intents))

    def _calibrated(self, trials: Sequence[Classifier]) -> tuple[Calibration, float]:
        answers = [trial.scores(self._unseen(fold)) for trial, fold in zip(trials, self.folds, strict=True)]
        scores = np.concatenate([scores for scores, _ in answers])
        fits = np.concatenate([fits for _, fits in answers])
        labels = np.concatenate([self._labels[fold.unseen] for fold in self.folds])
        calibration = calibrate(scores, fits, labels)
        is_right = calibration.chances(scores, fits).argmax(1) == labels
        return calibration, float(is_right.mean())

    def _unseen(self, fold: Fold) -> list[Sentence]:
        return [self._sentences[number] for number in fold.unseen]

    def slot_files(self, examples: Sequence[Example]) -> dict[str, Any]:
        return tagger_files(examples, self._dataset, self._encoder, self._hints, self._seed)

    def try_slots(self) -> tuple[float | None, int]:
        """The F1 of another tagger on the first fold, and how many examples it learned from."""
        if not self.folds:
            return None, 0
        fold = self.folds[0]
        seen = [self._examples[number] for number in fold.seen[:SLOT_TRIAL]]
        unseen = [self._examples[number] for number in fold.unseen]
        files = self.slot_files(seen)
        if not files:
            return None, 0
        with tempfile.TemporaryDirectory() as scratch:
            write_folder(Path(scratch), "nlu", files)
            tagger = SlotTagger(ModelFolder("nlu", Path(scratch)))
        found = _placed(tagger.slots(self._unseen(fold), [example.intent for example in unseen]))
        wanted = _placed([example.slots for example in unseen])
        total = len(found) + len(wanted)
        return 2 * len(found & wanted) / total if total else None, len(seen)


def _placed(slots_of_examples: Sequence[Sequence[Slot]]) -> set[tuple[int, Slot]]:
    return {(number, slot._replace(value=None)) for number, slots in enumerate(slots_of_examples) for slot in slots}


def _hints(dataset: Dataset) -> Hints:
    tables: dict[str, list[str]] = defaultdict(list)
    for name, entries in dataset.lookups.items():
        for key in set(map(text_key, entries)):
            tables[key].append(name)
    return Hints(dict(sorted(tables.items())), dataset.regexes)


def _as_words(intent: str) -> str:
    """`cancelOrder` and `cancel_order` are two words. A name such as `i7` says nothing."""
    words = _GAP_IN_NAME.sub(" ", intent)
    return words if _THREE_LETTERS.search(words) else ""


def _gibberish(rng: random.Random) -> str:
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(rng.randint(1, 3))]
    return " ".join(words)
