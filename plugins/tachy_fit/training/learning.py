"""Learn everything about a bot, and write its folder."""

import dataclasses
import io
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tachy import Config, Pipeline
from tachy_fit.bot import DESCRIPTION, GAP_MODEL, KIND, NLU_FOLDER
from tachy_fit.knowledge import summarise
from tachy_fit.language import is_small_talk
from tachy_fit.training.configuration import CONFIGURATION, write_configuration
from tachy_fit.training.cutting import Cutting, learn_cutting
from tachy_fit.training.terms import find_terms
from tachy_models import ModelFolder, write_folder
from tachy_nlu.training.building import train_nlu
from tachy_spelling.learning import learn_vocabulary
from tachy_toolkit.labelled.datasets import Dataset, Example

VOCABULARY = "vocabulary.json"
HELD_OUT = 5  # one example in so many


def single_requests(dataset: Dataset) -> Dataset:
    """Without the examples that Rasa labels `a+b`, which hold two requests."""
    intents = {example.intent for example in dataset.examples}
    joint = {intent for intent in intents if "+" in intent and intents.issuperset(intent.split("+"))}
    return dataclasses.replace(dataset, examples=[one for one in dataset.examples if one.intent not in joint])


def hold_out(dataset: Dataset, seed: int) -> tuple[Dataset, list[Example]]:
    """What a trial learns from, and what it is scored on. Each intent gives its share, and copies stay together."""
    by_intent: dict[str, dict[str, None]] = defaultdict(dict)
    for example in random.Random(seed).sample(dataset.examples, len(dataset.examples)):
        by_intent[example.intent][example.text.lower()] = None
    unseen = {text for texts in by_intent.values() for text in list(texts)[HELD_OUT - 1 :: HELD_OUT]}
    seen = [example for example in dataset.examples if example.text.lower() not in unseen]
    held_out = [example for example in dataset.examples if example.text.lower() in unseen]
    return dataclasses.replace(dataset, examples=seen), held_out


def learn(
    dataset: Dataset, messages: Sequence[str], folder: Path, seed: int, cutting: Cutting | None = None
) -> Cutting:
    """Write the bot into `folder`, over an earlier one. The `cutting` of a trial saves learning it again."""
    earlier_forms = ModelFolder(KIND, folder).json(DESCRIPTION)["short_forms"] if _holds_a_bot(folder) else {}
    texts = [example.text for example in dataset.examples]
    vocabulary = learn_vocabulary(dataset, messages=messages, terms=find_terms([*texts, *messages]))
    # The short forms stand only in the configuration, so that deleting one there has effect.
    files: dict[str, Any] = {VOCABULARY: dataclasses.replace(vocabulary, short_forms={}).to_dict()}
    write_folder(folder, KIND, files)
    write_configuration(folder, vocabulary.short_forms, earlier_forms)

    owners = Config.read(folder / CONFIGURATION)
    spelling = Config(["spelling"], {"spelling": owners.settings["spelling"]}, folder)
    train_nlu(dataset, spelling, folder / NLU_FOLDER, score=False, seed=seed)
    results = Pipeline(spelling, until="correct").pipe(texts)
    corrected = [one._replace(text=result.corrected) for one, result in zip(dataset.examples, results, strict=True)]
    cutting = cutting or learn_cutting(corrected, seed)

    files[DESCRIPTION] = {
        "holds_examples": True,
        "weights": cutting.weights._asdict(),
        "knowledge": summarise([(example.text, example.intent) for example in corrected]),
        "entities": _entities_by_intent(dataset.examples),
        "small_talk": sorted(filter(is_small_talk, {example.intent for example in dataset.examples})),
        "short_forms": vocabulary.short_forms,
    }
    arrays = io.BytesIO()
    np.savez(arrays, **cutting.gap_model._asdict())
    write_folder(folder, KIND, files | {GAP_MODEL: arrays.getvalue()})
    return cutting


def _holds_a_bot(folder: Path) -> bool:
    return (folder / DESCRIPTION).exists()


def _entities_by_intent(examples: Sequence[Example]) -> dict[str, list[str]]:
    kinds: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        kinds[example.intent].update(slot.entity for slot in example.slots)
    return {intent: sorted(own) for intent, own in sorted(kinds.items())}
