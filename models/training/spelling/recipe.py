"""Build the spelling model from start to finish."""

from pathlib import Path

import torch

from tachy_models import write_folder
from tachy_spelling.lexicon import Lexicon
from tachy_spelling.ngrams import Ngrams
from tachy_spelling.readings import Reader
from training.spelling.context import context_words, train_context
from training.spelling.ranker import Ranker, draw_examples, export_ranker, fit_ranker
from training.spelling.tables import archive, ngram_arrays, reading_arrays
from training.spelling.texts import read_corpus, read_registers
from training.spelling.words import build_lexicon


def build(data: Path, output: Path, work: Path, seed: int) -> None:
    syllables = context_words(data)
    registers = read_registers(data, read_corpus(data, syllables, work))
    context = train_context(syllables, registers, work, seed)
    content = build_lexicon(data, registers)
    lexicon = Lexicon(content)
    partial, whole = ngram_arrays(registers, lexicon)

    readings = reading_arrays(Reader(lexicon, Ngrams(whole), None))
    examples = draw_examples(registers, Reader(lexicon, Ngrams(partial), readings), seed)
    torch.manual_seed(seed)
    ranker = Ranker(context, syllables, content["words"], examples)
    fit_ranker(ranker, examples)

    write_folder(
        output,
        "spelling",
        {
            "lexicon.json": content,
            "ngrams.npz": archive(whole, compress=False),  # hashes do not compress, and this loads faster
            "readings.npz": archive(readings, compress=True),
            "ranker.onnx": export_ranker(ranker, examples),
        },
    )
