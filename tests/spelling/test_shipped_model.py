"""A bad or stale model cannot land. If a test here fails after a change to the language data, rebuild the model."""

import random
from difflib import SequenceMatcher

import numpy as np
import pytest

from tachy_models import ModelFolder
from tachy_models.words import plain_words, unaccent
from tachy_spelling.language import DATA
from tachy_spelling.readings import Reader


def share_right(pipeline, rows):
    """Of the meant words, in percent."""
    right = total = 0
    for result, (_, meant) in zip(pipeline.pipe(typed for typed, _ in rows), rows, strict=True):
        words = plain_words(meant)
        blocks = SequenceMatcher(None, words, plain_words(result.corrected), autojunk=False).get_matching_blocks()
        right += sum(block.size for block in blocks)
        total += len(words)
    return 100 * right / total


def test_it_restores_marks(spelling, unseen_texts):
    assert share_right(spelling(), [(unaccent(text), text) for text in unseen_texts]) > 94


def test_it_mends_typing_noise(spelling, noisy_rows):
    assert share_right(spelling(), noisy_rows) > 96.5


def test_it_leaves_right_messages_alone(spelling, unseen_texts):
    changed = [result.corrected for result in spelling().pipe(unseen_texts) if result.corrections]
    assert len(changed) < 0.03 * len(unseen_texts)


@pytest.mark.parametrize("name", ["teencode.tsv", "errors.toml"])
def test_it_was_built_from_the_present_language_data(name, tmp_path):
    folder = ModelFolder("spelling")
    assert not folder.is_stale(DATA / name)
    (tmp_path / name).write_bytes((DATA / name).read_bytes() + b"one more entry\n")
    assert folder.is_stale(tmp_path / name)


def test_the_stored_readings_are_those_that_a_search_gives():
    reader = Reader.open(ModelFolder("spelling"))
    for word in random.Random(0).sample(sorted(reader.stored.numbers), 300):
        stored = reader.read(word)
        rows, texts = reader.search(word)
        searched = dict(zip([texts[at] for at in rows["text"]], rows["chance"].tolist(), strict=True))
        assert stored.array()["chance"].tolist() == pytest.approx(
            [searched[stored.text(at)] for at in range(stored.size)]
        )
        fresh = reader.pack(stored.array(), stored.texts, word)
        assert np.frombuffer(stored.evidence) == pytest.approx(np.frombuffer(fresh.evidence), abs=1e-4)
