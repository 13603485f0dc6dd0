"""A spelling folder of format 1 still opens. It is too large to keep twice, so it comes from the release's commit."""

import io
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest

from tachy_models import ModelFolder
from tachy_spelling.readings import Reader

RELEASE = "4f47ab4"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    command = ["git", "archive", f"{RELEASE}:models/tachy_models/spelling"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if done.returncode:
        pytest.skip("this copy has no git history")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def test_it_corrects_as_it_did(spelling, released):
    pipeline = spelling(model=released)
    assert pipeline.clean("ao nay con size M ko") == "áo này còn size M không"
    assert pipeline.clean("tim ve tau ddi Hue") == "tìm vé tàu đi Huế"
    assert pipeline.clean("tôi muốn xử dụng thẻ ở chổ khác") == "tôi muốn sử dụng thẻ ở chỗ khác"


def test_its_ranker_answers_for_any_noise(spelling, released, noisy_rows):
    results = list(spelling(model=released).pipe(typed for typed, _ in noisy_rows[:100]))
    assert [result.errors for result in results if result.errors] == []
    assert sum(bool(result.corrections) for result in results) > 60


def test_its_bigrams_keep_their_probabilities(released):
    folder = ModelFolder("spelling", released)
    old = folder.arrays("ngrams.npz")
    firsts = np.arange(len(old["unigram"])).repeat(old["bigram_counts"])
    found = Reader.open(folder).ngrams.bigram(firsts, old["bigram_words"].astype(np.int64))
    assert np.allclose(found, np.exp(-0.125 * old["bigram_costs"]), atol=0)
