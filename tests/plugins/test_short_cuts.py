"""What only saves time must change no result."""

import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy_models import ModelFolder, memo
from tachy_models.words import TOKEN
from tachy_spelling import protect
from tachy_spelling.readings import Reader

PIECES = "a|Đư|ạ|×|1|_| | |.|. |,|@|'|-|/|:|\n|\u0301|你|www.|com|size|m|k|http://|v|D"
TEXTS = st.lists(st.sampled_from(PIECES.split("|")), max_size=10).map("".join)


@given(TEXTS)
def test_the_plain_word_branch_finds_the_same_tokens(text):
    assert TOKEN.findall(text) == re.findall(TOKEN.pattern.partition(r"\Z)|")[2], text)


@given(TEXTS | st.sampled_from(["size m", "Vitamin E.", "shop.vn", "xong. hết"]))
def test_no_protected_span_is_skipped(text):
    assert protect._MAY_NEED_PROTECTION.search(text) or not protect._PROTECTED.search(text)


def test_the_stored_readings_are_those_that_a_search_gives():
    """If this fails after a change to the language data, rebuild the spelling model."""
    reader = Reader.open(ModelFolder("spelling"))
    for word in random.Random(0).sample(sorted(reader._listed), 300):
        stored, (rows, texts) = reader.read(word), reader.search(word)
        searched = dict(zip([texts[at] for at in rows["text"]], rows["chance"].tolist(), strict=True))
        chances = [searched[stored.text(at)] for at in range(stored.size)]
        assert stored.array()["chance"].tolist() == pytest.approx(chances)
        fresh = reader.pack(stored.array(), stored.texts, word)
        assert np.frombuffer(stored.evidence) == pytest.approx(np.frombuffer(fresh.evidence), abs=1e-4)


def test_a_memo_stays_bounded():
    lengths = memo.TokenMemo(len)
    assert sum(lengths[f"w{number:06}"] for number in range(3 * memo.MOST_TOKENS)) == 21 * memo.MOST_TOKENS
    assert (lengths["a" * 1000], "a" * 1000 in lengths, len(lengths)) == (1000, False, memo.MOST_TOKENS)
