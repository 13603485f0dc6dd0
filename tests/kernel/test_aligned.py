import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy import AlignedText, Edit, Span


def test_ranges_map_back_through_several_rounds():
    text = AlignedText("ko dc ddi Hue").apply([Edit(0, 2, "không"), Edit(3, 5, "được")]).apply([Edit(11, 14, "đi")])
    assert text.text == "không được đi Hue"
    assert text.to_original(6, 10) == (3, 5)
    assert text.to_original(11, 13) == (6, 9)
    assert text.to_original(14, 17) == (10, 13)


def test_a_range_inside_a_change_takes_all_of_it():
    assert AlignedText("sdt a").apply([Edit(0, 3, "số điện thoại")]).to_original(3, 7) == (0, 3)


def test_a_deletion_beside_a_range_stays_out_of_it():
    text = AlignedText("abXXcd").apply([Edit(2, 4, "")])
    assert (text.to_original(0, 2), text.to_original(2, 4)) == ((0, 2), (4, 6))


def test_overlapping_rounds_become_one_change_with_the_lower_confidence():
    text = AlignedText("abcd").apply([Edit(0, 2, "xyz", "first", 0.6)]).apply([Edit(2, 4, "!", "second", 0.9)])
    (change,) = text.changes
    assert (change.original_start, change.original_end, change.kind, change.confidence) == (0, 3, "second", 0.6)


def test_edits_that_touch_a_protected_span_are_refused_and_the_rest_are_made():
    text = AlignedText("a DH1 b").protect([Span(2, 5)])
    edited = text.apply([Edit(0, 1, "anh"), Edit(2, 3, "x"), Edit(4, 4, "y"), Edit(5, 5, "!")])
    assert (edited.text, edited.protected) == ("anh DH1! b", [(4, 7)])


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([Edit(0, 2, "x"), Edit(1, 3, "y")], "overlap"),
        ([Edit(2, 9, "x")], "does not fit"),
        ([Edit(-1, 1, "x")], "does not fit"),
        ([Edit(0, 1, "x", confidence=2)], "confidence"),
    ],
)
def test_bad_edits_are_errors(edits, message):
    with pytest.raises(ValueError, match=message):
        AlignedText("abc").apply(edits)


@given(st.text("ab ", max_size=12), st.data())
def test_any_rounds_of_edits_stay_aligned(original, data):
    def ranges(length):
        edges = sorted(data.draw(st.lists(st.integers(0, length), max_size=6)))
        return list(zip(edges[::2], edges[1::2], strict=False))

    text = AlignedText(original).protect(ranges(len(original))[:1])
    guarded = [original[start:end] for start, end in text.protected]
    for _ in range(3):
        text = text.apply([Edit(*span, data.draw(st.text("xy", max_size=3))) for span in ranges(len(text.text))])
    rebuilt = original
    for change in reversed(text.changes):
        rebuilt = (
            rebuilt[: change.original_start] + text.text[change.start : change.end] + rebuilt[change.original_end :]
        )
    assert rebuilt == text.text
    assert [text.text[start:end] for start, end in text.protected] == guarded
    assert [original[slice(*text.to_original(*span))] for span in text.protected] == guarded
    for span in ranges(len(text.text)):
        start, end = text.to_original(*span)
        assert 0 <= start <= end <= len(original)
