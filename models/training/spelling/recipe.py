"""Build the spelling model from start to finish. Each slow step is kept in the work folder."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tachy_models import record_data, record_pretrained, write_folder
from tachy_models.training.fitting import DEVICE, cached
from tachy_spelling.language import DATA
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.ngrams import Ngrams
from tachy_spelling.readings import Reader
from tachy_spelling.rows import StoredReadings
from tachy_spelling.training.context import Examples, Phase, Plan, train_context
from tachy_spelling.training.counting import KneserNey
from tachy_spelling.training.examples import as_chat, draw_examples
from tachy_spelling.training.network import ContextNetwork, Shape
from tachy_spelling.training.packing import pack
from tachy_spelling.training.ranker import RankerNetwork, export_ranker, fit_ranker
from tachy_spelling.training.streams import Stream, joined
from tachy_spelling.training.tables import archive, reading_arrays
from tachy_spelling.training.units import Units, describe_units
from tachy_spelling.training.words import build_lexicon
from tachy_spelling.typist import Typist
from training.spelling.corpus import read_corpus
from training.spelling.texts import Register, english_words, read_names, read_registers

Arrays = dict[str, NDArray[Any]]
# For each register: its weight in the word list, its share of the trigram model, and the lines that the ranker sees.
WORD_LIST_WEIGHTS = {"formal": 1, "everyday": 3, "spoken": 5, "chat": 40, "reports": 5}
PRIORS = {"formal": 0.42, "everyday": 0.07, "spoken": 0.17, "chat": 0.27, "reports": 0.07}
RANKER_LINES = {"formal": 22_000, "everyday": 20_000, "spoken": 16_000, "chat": 60_000, "reports": 4_000}
SOCIAL_LINES = 8_000  # more of the spoken ones, with the short forms of social media
OWN_TYPOS = {"formal": 0.15, "everyday": 0.1, "spoken": 0.05, "chat": 0.02, "reports": 0.0}  # of all errors there
CHATTY = ("spoken", "chat")
# The small registers come late, so that they are not learned by heart.
PHASES = (
    Phase(0.85, {"formal": 0.81, "everyday": 0.09, "spoken": 0.025, "chat": 0.07, "reports": 0.005}),
    Phase(1.0, {"formal": 0.6, "everyday": 0.06, "spoken": 0.07, "chat": 0.25, "reports": 0.02}),
)
PLAN = Plan(Shape(96, 320, 2, 160), PHASES, steps=36_000, batch=2048)


@dataclass(frozen=True)
class Scale:
    """The defaults are those of the shipped model."""

    english: str = "google-bert/bert-base-uncased"  # its whole words come in order of frequency
    plan: Plan = PLAN
    ranker_share: float = 1.0  # of RANKER_LINES
    ranker_epochs: int = 6


def build(data: Path, output: Path, work: Path, seed: int, scale: Scale | None = None) -> None:
    scale = scale or Scale()
    for name in ("teencode.tsv", "errors.toml", "language.toml"):
        record_data(DATA / name)
    record_pretrained(scale.english)
    steps = Steps(data, work, seed, scale)

    torch.manual_seed(seed)
    context = ContextNetwork(scale.plan.shape, torch.tensor(steps.units.rows), len(steps.units.rivals))
    context.load_state_dict(steps.context_weights)
    ranker = RankerNetwork(context.eval(), steps.unit_frequencies)
    fit_ranker(ranker, steps.ranker_examples, scale.ranker_epochs)
    files: dict[str, bytes | dict[str, Any]] = {
        "lexicon.json": steps.lexicon_content,
        "ngrams.npz": archive(steps.ngrams["all"], compress=False),  # hashes do not compress, and this loads faster
        "readings.npz": archive(steps.readings, compress=True),
        "ranker.onnx": export_ranker(ranker, steps.ranker_examples),
    }
    write_folder(output, "spelling", files)


class Steps:
    """Each is taken when it is first needed."""

    def __init__(self, data: Path, work: Path, seed: int, scale: Scale) -> None:
        self._data = data
        self._work = work
        self._seed = seed
        self._scale = scale

    @cached_property
    def registers(self) -> dict[str, Register]:
        return read_registers(self._data, read_corpus(self._data, self._work))

    @cached_property
    def lexicon_content(self) -> dict[str, Any]:
        content: dict[str, Any] = cached(self._work / "spelling-lexicon.pt", self._build_lexicon)
        return content

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.lexicon_content)

    @cached_property
    def streams(self) -> dict[str, Stream]:
        return {name: joined(register.seen, self.lexicon) for name, register in self.registers.items()}

    @cached_property
    def units(self) -> Units:
        counts = np.bincount(self.streams["formal"], minlength=len(self.lexicon.words))
        return describe_units(self.lexicon, counts.astype(float))

    @cached_property
    def context_weights(self) -> dict[str, torch.Tensor]:
        weights: dict[str, torch.Tensor] = cached(self._work / "spelling-context.pt", self._train_context)
        return weights

    @cached_property
    def ngrams(self) -> dict[str, Arrays]:
        """The tables to ship (`all`), and those without the held-out text (`seen`), to train the ranker on."""
        tables = cached(self._work / "spelling-ngrams.pt", self._count_ngrams)
        return {name: _as_arrays(tensors) for name, tensors in tables.items()}

    @cached_property
    def unit_frequencies(self) -> torch.Tensor:
        ngrams = Ngrams(self.ngrams["all"])
        of_phrases = [ngrams.unigram[words[0]] * ngrams.along(words) for words in self.units.phrases]
        return torch.tensor([*ngrams.unigram, *of_phrases], dtype=torch.float32)

    @cached_property
    def readings(self) -> Arrays:
        return reading_arrays(Reader(self.lexicon, Ngrams(self.ngrams["all"]), None))

    @cached_property
    def ranker_examples(self) -> dict[str, torch.Tensor]:
        examples: dict[str, torch.Tensor] = cached(self._work / "spelling-examples.pt", self._draw_examples)
        return examples

    def _build_lexicon(self) -> dict[str, Any]:
        counts = Counter[str]()
        for name, register in self.registers.items():
            for text in register.seen:
                counts.update({token: count * WORD_LIST_WEIGHTS[name] for token, count in text.counts().items()})
        chat_words = {token.lower() for text in self.registers["chat"].seen for token in text.counts()}
        names = read_names(self._data, english_words(self._scale.english))
        return build_lexicon(counts, chat_words, self.registers["formal"].seen[0], names)

    def _train_context(self) -> dict[str, torch.Tensor]:
        """The one step that gains from a GPU, which it uses if there is one."""
        torch.manual_seed(self._seed)
        examples = Examples(self.streams, self.units, PHASES[-1].mix, DEVICE)
        network = train_context(examples, self.units, self._scale.plan, self._work / "spelling-context-epochs.pt")
        return dict(network.cpu().state_dict())

    def _count_ngrams(self) -> dict[str, dict[str, torch.Tensor]]:
        size = len(self.lexicon.words)
        formal = KneserNey(self.streams["formal"], size)
        small = [name for name in PRIORS if name != "formal"]
        everything = {}
        for name in small:
            seen, held_out = self.registers[name]
            everything[name] = joined([*seen, *held_out], self.lexicon)
        tables = {}
        for kind, streams in (("seen", self.streams), ("all", everything)):
            models = [formal, *(KneserNey(streams[name], size, formal.after_anything) for name in small)]
            arrays = pack(models, [PRIORS[name] for name in ("formal", *small)])
            tables[kind] = {name: torch.from_numpy(values) for name, values in arrays.items()}
        return tables

    def _draw_examples(self) -> dict[str, torch.Tensor]:
        rng = random.Random(self._seed)
        tables = (self.lexicon, Ngrams(self.ngrams["seen"]), StoredReadings(self.readings))
        customer = Reader(*tables)
        draws = [(name, count, customer) for name, count in RANKER_LINES.items()]
        draws.append(("spoken", SOCIAL_LINES, Reader(*tables, "social")))
        parts = []
        for name, count, reader in draws:
            held_out = [line for text in self.registers[name].held_out for line in text.lines()]
            lines = rng.choices(held_out, k=round(count * self._scale.ranker_share))
            if name in CHATTY:
                lines = [as_chat(line, rng) for line in lines]
            for part in draw_examples(lines, Typist(reader, rng), reader, chat=name in CHATTY):
                part["own_typos"] = np.full(len(part["labels"]), OWN_TYPOS[name], np.float32)
                parts.append(part | {key: part[key].astype(np.int16) for key in ("units", "causes", "sides")})
        return {key: torch.from_numpy(np.concatenate([part[key] for part in parts])) for key in parts[0]}


def _as_arrays(tensors: Mapping[str, torch.Tensor]) -> Arrays:
    return {name: values.numpy() for name, values in tensors.items()}
