"""What no score overrules. A reckless tagger, which wants to cut, drop and copy all over, must obey as ours does."""

import re
import zlib
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy import Config, Pipeline, hookimpl
from tachy_models.tagger import Tagger
from tachy_split.looks import Network
from tachy_split.quantities import quantity_kinds
from tachy_split.sequence import ASKS, CUT, DROP, FIRST_SLOT, TAGS, token_texts

PHRASES = ["Ăn Rồi Ngủ", "bún bò và chả cua"]
COMMANDS = ["hủy đơn hàng", "chuyển tiền cho mẹ", "khóa thẻ visa", "tắt đèn bếp", "xóa lịch họp", "đặt vé tàu"]
QUESTIONS = ["mai trời có mưa không", "phí gửi xe bao nhiêu", "mấy giờ mở cửa"]
commands = st.sampled_from(COMMANDS)
requests = st.sampled_from(COMMANDS + QUESTIONS)
steps = st.sampled_from([" và ", " rồi ", ", ", ", sau đó ", " xong ", " "])
joins = steps | st.sampled_from([". ", "? ", "\n", ", tiện thể "])


def reckless_run(self, sentences, context_lengths):
    for number, tokens in enumerate(sentences):
        if tokens:
            rng = np.random.default_rng(zlib.crc32(" ".join(tokens).encode()))
            shares = np.zeros(TAGS)
            shares[[CUT, DROP, ASKS]] = 0.3, 0.2, 1
            shares[FIRST_SLOT:ASKS] = 0.1
            scores = np.where(rng.random((1, len(tokens), TAGS)) < shares, 12, -12)
            yield [number], [scores.astype(np.float32), rng.integers(len(tokens), size=(1, 3, len(tokens)))]


def reckless_point(self, states):
    """Each slot points at three tokens."""
    length = states.shape[-1]
    edges = np.stack([states[0], np.minimum(states[0] + 2, length - 1)], 1).reshape(6, length)
    return 30 * np.eye(length, dtype=np.float32)[edges]


@pytest.fixture(scope="module", params=["shipped", "reckless"])
def split(request):
    class Phrases:
        @hookimpl
        def protect(self, message):
            return message.find("|".join(PHRASES))

    pipeline = Pipeline(Config(["Phrases", "split"]), plugins=[Phrases], until="rewrite")
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "reckless":
            patch.setattr(Tagger, "run", reckless_run)
            patch.setattr(Network, "_point", reckless_point)

        def run(text, context=()):
            result = pipeline.parse(text, context)
            assert result.errors == []
            return result.queries

        assert any(len(run(f"{first} và {second}")) > 1 for first in COMMANDS for second in COMMANDS)
        yield run


def is_uncut(queries, text, part):
    start = text.index(part)
    return any(query.start <= start and start + len(part) <= query.end for query in queries)


@given(requests, joins, st.sampled_from(['""', "“”", "''", "«»", "()"]), commands, joins, commands, joins, requests)
def test_a_quotation_is_never_cut_or_changed(split, before, join, marks, first, inner, second, last_join, after):
    quotation = f"{marks[0]}{first}{inner}{second}{marks[1]}"
    text = f"{before}{join}{quotation}{last_join}{after}"
    queries = split(text)
    assert is_uncut(queries, text, quotation)
    assert any(quotation in query.text for query in queries)


NAMES = ["TP. Hồ Chí Minh", "Bs.Hùng", "ThS. Lan", "Q. Tân Bình", "Nguyễn V. An", "Trần Thị Mai", "lê văn tám"]


@given(commands, st.sampled_from(NAMES + PHRASES), joins, requests)
def test_an_abbreviation_a_name_or_a_protected_phrase_is_never_cut(split, before, name, join, after):
    text = f"{before} {name}{join}{after}"
    queries = split(text)
    assert is_uncut(queries, text, name)
    assert any(name in query.text for query in queries)


GOVERNED = [
    "nếu hết hàng thì {}{}{}",
    "khi lương về thì {}{}{}",
    "{}{}{}, miễn là không mất phí",
    "đừng {}{}{}",
    "tôi chưa muốn {}{}{}",
    "{}{}hoặc {}",
    "{}{}không thì {}",
    "{}{}à nhầm, {}",
    "{}{}{}, đùa thôi",
]


@given(st.sampled_from(GOVERNED), commands, steps, commands)
def test_commands_stay_with_the_word_that_governs_them(split, frame, first, join, second):
    text = frame.format(first, join, second)
    marks = [text.index(first) + len(first) - 1, text.rindex(second)]
    owners = [[query for query in split(text) if query.start <= mark < query.end] for mark in marks]
    assert owners[0] == owners[1] != []


KEPT = ["không", "đừng", "chưa", "nếu", "hoặc", "hay", "nhầm", "thôi", "A12", "500k"]
SOUP = [*KEPT, *COMMANDS, "và", "rồi", "còn", "thì sao", "nó", "ở đó", ",", "?", ".", "Hà Nội", "“", "”", "\n", "😀"]


@given(st.lists(st.sampled_from(SOUP), max_size=14).map(" ".join), st.sampled_from([[], ["tìm vé đi Vinh"]]))
def test_it_only_copies_and_never_deletes_a_governing_word_an_amount_or_a_code(split, text, context):
    said = Counter(re.findall(r"\w+", text))
    got = Counter(re.findall(r"\w+", " ".join(query.text for query in split(text, context))))
    assert set(got) <= {*said, *"".join(context).split()}
    assert set(said - got).isdisjoint(KEPT)


PAIRS = [("500k", "2 triệu"), ("3 cái", "5 hộp"), ("HD2087", "HD1953"), ("0912345678", "0987654321"), ("6h30", "9 giờ")]


@given(commands, commands, st.sampled_from(PAIRS), joins, st.booleans())
def test_a_copy_brings_no_second_number_of_a_kind(split, first, second, numbers, join, is_earlier_turn):
    earlier = f"{first} {numbers[0]}"
    later = f"{second} {numbers[1]} đó"
    queries = split(later, [earlier]) if is_earlier_turn else split(earlier + join + later)
    for query in queries:
        own = (later if is_earlier_turn else earlier + join + later)[query.start : query.end]
        copied = [quantity_kinds(token_texts(copy.text)) for copy in query.recovered]
        assert all(kinds.isdisjoint(quantity_kinds(token_texts(own))) for kinds in copied)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("chuyển 2tr5", {"money"}),
        ("hai triệu lúc 6h30", {"money", "clock"}),
        ("iphone 11", {"number"}),
        ("đơn HD2087 ngày 12/7", {"code", "date"}),
        ("số 0912 345 678", {"account"}),
        ("lấy 2 ly", {"count"}),
        ("năm nay", set()),
    ],
)
def test_the_kinds_of_number(text, kinds):
    assert quantity_kinds(token_texts(text)) == kinds


@given(st.sampled_from(["gọi 0912345678", "hủy đơn HD1953", "khóa thẻ VS20481"]), requests)
def test_a_request_that_names_its_own_object_takes_nothing_from_the_context(split, text, earlier):
    assert all(copy.turn is None for query in split(text, [earlier]) for copy in query.recovered)


CLOSINGS = [" nhé", " ạ", " nha shop", " giúp mình với", " 👍", "🙏🙏", " :))", ", cảm ơn", ". Em cảm ơn anh nhiều ạ!"]
FOLLOW_UPS = ["xem thời tiết ở đó", "hủy nó", "giá bao nhiêu", "còn Vinh thì sao", "gửi cho em"]


@given(requests, joins, requests | st.sampled_from(FOLLOW_UPS), st.lists(st.sampled_from(CLOSINGS), min_size=1))
def test_a_closing_changes_no_cut_and_no_copy(split, first, join, second, closings):
    def decisions(text):
        return [(query.start, query.recovered) for query in split(text, ["tìm vé đi Huế"])]

    assert decisions(first + join + second + "".join(closings)) == decisions(first + join + second)
