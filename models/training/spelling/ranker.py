"""The ranker: it weighs the trigrams, the error model and the context network, and calibrates the result."""

import logging
import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from tachy import AlignedText
from tachy_models.training.export import to_onnx
from tachy_models.training.pinning import PinnedLinear
from tachy_spelling.lattice import decode
from tachy_spelling.lexicon import FOREIGN, WordIds, model_key
from tachy_spelling.protect import protected_spans
from tachy_spelling.ranking import doubtful, ranker_inputs
from tachy_spelling.readings import Reader
from tachy_spelling.scanning import scan
from tachy_spelling.styles import CLASSES
from tachy_spelling.typist import Typist
from training.spelling.context import ContextNetwork
from training.spelling.texts import Register

log = logging.getLogger(__name__)
SENTENCES = {"formal": 22_000, "everyday": 22_000, "spoken": 18_000, "chat": 75_000, "reports": 4_000}
HIDDEN, EPOCHS, BATCH = 64, 6, 256
CERTAIN = 0.998  # it learns from surer positions than it is asked about
Inputs = dict[str, Tensor]


class Ranker(nn.Module):
    def __init__(self, context: ContextNetwork, context_words: WordIds, words: list[str], example: Inputs) -> None:
        super().__init__()
        self.context = context.requires_grad_(False)
        self.context_ids = torch.tensor([context_words.ids.get(word, FOREIGN) for word in words])
        self.source = nn.Embedding(CLASSES, HIDDEN)
        self.source.weight.data *= 0.1
        self.each = nn.Linear(2 * (example["features"].shape[-1] + 1), HIDDEN)
        self.style = nn.Linear(example["styles"].shape[-1] + 2, HIDDEN)
        self.joint = nn.Sequential(nn.Linear(3 * HIDDEN, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1))

    def forward(
        self, features: Tensor, words: Tensor, sources: Tensor, exists: Tensor, styles: Tensor, sides: Tensor
    ) -> Tensor:
        return self.scores(features, self.fit(words, sides), sources, exists, styles, sides).softmax(-1)

    def fit(self, words: Tensor, sides: Tensor) -> Tensor:
        """How much the context network favours each reading."""
        vectors = self.context(self.context_ids[sides])
        fit: Tensor = (self.context.word(self.context_ids[words]) @ vectors[..., None])[..., 0]
        return fit

    def scores(
        self, features: Tensor, fit: Tensor, sources: Tensor, exists: Tensor, styles: Tensor, sides: Tensor
    ) -> Tensor:
        own = torch.cat([features, fit[..., None]], -1)
        trigram = features[..., 0]
        leader = (trigram.masked_fill(~exists, -1e4).softmax(-1)[..., None] * own).sum(1, keepdim=True)
        room = (sides != 0).float().mean(-1)
        setting = self.style(torch.cat([styles, room], -1))[:, None]
        hidden = (self.each(torch.cat([own, own - leader], -1) / 4) + self.source(sources) + setting).relu()
        hidden = hidden * exists[..., None]
        rivals = torch.cat([hidden[:, :1], hidden.amax(1, keepdim=True)], -1).expand(-1, hidden.shape[1], -1)
        scores: Tensor = 0.7 * trigram + 0.3 * fit + 2 * self.joint(torch.cat([hidden, rivals], -1))[..., 0]
        return scores.masked_fill(~exists, -1e4)


def _examples(lines: list[str], typist: Typist, reader: Reader, *, chat: bool) -> Iterator[Inputs]:
    """Mistype the lines, decode them, and label each doubtful position with its right reading."""
    for at in range(0, len(lines), 200):
        sentences, answers = [], []
        for line in lines[at : at + 200]:
            noisy = AlignedText(line).apply(typist.mistype(line, chat=chat))
            for sentence in scan(AlignedText(noisy.text).protect(protected_spans(noisy.text)), reader):
                sentences.append(sentence)
                spans = map(sentence.span, range(len(sentence.readings)))
                answers.append([line[slice(*noisy.to_original(*span))] for span in spans])
        lattice = decode([sentence.readings for sentence in sentences], reader)
        if not lattice or not (doubts := doubtful(lattice, CERTAIN)):
            continue
        labels = []
        for position, texts in zip(doubts.positions, lattice.rows["text"][doubts.readings], strict=True):
            index, unit = lattice.locate(position)
            options, answer = sentences[index].readings[unit].texts, answers[index][unit]
            labels.append(_right_reading([options[text] for text in texts], answer))
        inputs = ranker_inputs(lattice, doubts, reader.ngrams) | {"labels": np.array(labels)}
        yield {name: torch.from_numpy(array) for name, array in inputs.items()}


def _right_reading(options: list[str], answer: str) -> int:
    """Where no reading is right, the least harm is to keep the word."""
    for form in (str.lower, model_key):
        spellings = [form(option) for option in options]
        if form(answer) in spellings:
            return spellings.index(form(answer))
    return 0


def draw_examples(registers: dict[str, Register], reader: Reader, seed: int) -> Inputs:
    rng = random.Random(seed)
    typist, parts = Typist(reader, rng), list[Inputs]()
    for name, count in SENTENCES.items():
        parts += _examples(
            rng.choices(registers[name].held_out, k=count), typist, reader, chat=name in ("spoken", "chat")
        )
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def fit_ranker(ranker: Ranker, examples: Inputs) -> None:
    labels = examples["labels"]
    chunks = zip(examples["words"].split(4096), examples["sides"].split(4096), strict=True)
    fit = torch.cat([ranker.fit(words, sides) for words, sides in chunks])
    columns = [examples["features"], fit, *(examples[name] for name in ("sources", "exists", "styles", "sides"))]
    optimizer = torch.optim.AdamW([p for p in ranker.parameters() if p.requires_grad], weight_decay=0.05, fused=True)
    steps = EPOCHS * -(-len(labels) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        total = 0.0
        for batch in torch.randperm(len(labels)).split(BATCH):
            loss = nn.functional.cross_entropy(ranker.scores(*(column[batch] for column in columns)), labels[batch])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
            total += loss.item() * len(batch)
        log.info("ranker epoch %d/%d: loss %.4f on %d positions", epoch + 1, EPOCHS, total / len(labels), len(labels))


def export_ranker(ranker: Ranker, examples: Inputs) -> bytes:
    """Nearly all of the work is in the context network's layers, so those run in int8."""
    for name, layer in list(ranker.context.named_modules()):
        if isinstance(layer, nn.Linear):
            ranker.context.set_submodule(name, PinnedLinear(layer))
    inputs = {name: values[:2] for name, values in examples.items() if name != "labels"}
    return to_onnx(ranker, inputs, ["probabilities"], free_axes=1, int8=["MatMul"])
