"""Build the encoder: tune a Sentence-BERT on paraphrases, and teach a small network its sentence and word vectors."""

import random
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from tachy_models import record_data, record_pretrained, write_folder
from tachy_models.training.export import tagger_files
from tachy_models.training.fitting import DEVICE, cached, fit
from tachy_models.training.pretrained import MINILM, Pretrained
from tachy_models.training.student import Student
from tachy_toolkit.terminal import with_progress
from training.encoder.corpus import Corpus
from training.encoder.teacher import Teacher, tune
from training.encoder.texts import ENGLISH_DIALOGUES, background
from training.students import pooled, shuffled_rows

VECTOR_WIDTH = 192
WORD_WIDTH = 128  # of the teacher's word states, as the student learns them
SAMPLED_ROWS = 400  # of each length, to find the main directions in
SENTENCE_WEIGHT = 3.0  # against that of the words
BATCH = 128  # sentences
RATE = 5e-3


@dataclass(frozen=True)
class Plan:
    """How large a run is."""

    teacher: str = MINILM
    tuning_steps: int = 260
    epochs: int = 6


FULL = Plan()


class EncoderNetwork(nn.Module):
    """Gives each sentence a vector of unit length, and each word a state."""

    def __init__(self, encoder: Student) -> None:
        super().__init__()
        self.encoder = encoder
        self.sentence = nn.Linear(2 * encoder.width, VECTOR_WIDTH)
        self.word = nn.Linear(encoder.width, WORD_WIDTH)  # only for training

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(features)
        return nn.functional.normalize(self.sentence(pooled(states)).float(), dim=-1), states


def _narrowed(tables: list[Tensor], width: int) -> list[Tensor]:
    """Centred vectors along their `width` main directions, with a mean square of one."""
    sample = torch.cat([table[:: 1 + len(table) // SAMPLED_ROWS].flatten(0, -2) for table in tables]).float()
    centre = sample.mean(0)
    variances, directions = torch.linalg.eigh(sample.T.cov())
    projection = directions[:, -width:] / variances[-width:].mean().sqrt()
    return [((table.float() - centre) @ projection).half() for table in tables]


def _teach(corpus: Corpus, plan: Plan, work: Path, seed: int) -> tuple[list[Tensor], list[Tensor]]:
    """For each table of the corpus, the sentence vectors and the word states that the student should give."""
    teacher = Teacher(plan.teacher, corpus.spellings)
    tune(teacher, corpus.groups, plan.tuning_steps, work / "encoder-teacher.pt", seed)
    teacher.bfloat16()
    answers = [teacher.read(table) for table in with_progress(corpus.tables, "The teacher reads")]
    vectors = _narrowed([vectors for vectors, _ in answers], VECTOR_WIDTH)
    return vectors, _narrowed([states for _, states in answers], WORD_WIDTH)


def build(data: Path, output: Path, work: Path, seed: int, plan: Plan = FULL) -> None:
    record_pretrained(plan.teacher)
    record_data(data / ENGLISH_DIALOGUES)
    corpus = Corpus(data)
    vectors, word_states = cached(work / "encoder-taught.pt", lambda: _teach(corpus, plan, work, seed))
    torch.manual_seed(seed)
    student = Student(corpus.words, Pretrained(plan.teacher, corpus.words).word_vectors(), dropout=0.0)
    network = EncoderNetwork(student)

    def loss(batch: tuple[int, Tensor]) -> Tensor:
        table, rows = batch
        found, states = network(corpus.as_typed(corpus.tables[table][rows]))
        wanted = vectors[table][rows.cpu()].to(DEVICE).float()
        wanted_words = word_states[table][rows.cpu()].to(DEVICE).float()
        distance = 1 - nn.functional.cosine_similarity(found, wanted).mean()
        return SENTENCE_WEIGHT * distance + nn.functional.mse_loss(network.word(states).float(), wanted_words)

    fit(
        network,
        [{"params": list(network.parameters()), "lr": RATE}],
        lambda _: shuffled_rows(corpus.tables, BATCH),
        loss,
        epochs=plan.epochs,
        seed=seed,
        checkpoint=work / "encoder-student.pt",
    )
    files = tagger_files(network.cpu(), ["vectors", "states"], {})
    write_folder(output, "encoder", {**files, "background.json": {"sentences": background(random.Random(seed))}})
