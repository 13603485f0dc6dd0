"""What only saves time must change no result."""

import re

from hypothesis import given
from hypothesis import strategies as st

from tachy_models import memo
from tachy_models.words import TOKEN

PIECES = "a|Đư|ạ|×|1|_| | |.|. |,|@|'|-|/|:|\n|\u0301|你|www.|com|size|m|k|http://|v|D"
TEXTS = st.lists(st.sampled_from(PIECES.split("|")), max_size=10).map("".join)


@given(TEXTS)
def test_the_plain_word_branch_finds_the_same_tokens(text):
    assert TOKEN.findall(text) == re.findall(TOKEN.pattern.partition(r"\Z)|")[2], text)


def test_a_memo_stays_bounded():
    lengths = memo.TokenMemo(len)
    assert sum(lengths[f"w{number:06}"] for number in range(3 * memo.MOST_TOKENS)) == 21 * memo.MOST_TOKENS
    assert (lengths["a" * 1000], "a" * 1000 in lengths, len(lengths)) == (1000, False, memo.MOST_TOKENS)
