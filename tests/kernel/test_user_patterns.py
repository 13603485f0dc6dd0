import pickle

import pytest

from tachy_toolkit.patterns import PatternError, UserPattern

SENTENCE = "cho mình hỏi cái áo khoác màu đen này bên shop còn size lớn hơn không vậy ạ?"


def test_matches_are_spans():
    pattern = pickle.loads(pickle.dumps(UserPattern(r"đh\d+", ignore_case=True)))
    assert pattern.spans("đơn ĐH12 và đh3") == [(4, 8), (12, 15)]


@pytest.mark.parametrize("source", [r"^(\w+\s?)+$", r"^(\w|\w\w|\s)*$", r"(.*.*)*\d"])
def test_a_pattern_that_would_never_finish_finds_nothing(source):
    assert UserPattern(source).spans(SENTENCE * 20) == []


def test_a_slow_pattern_keeps_its_earlier_matches_and_is_named_once(caplog):
    pattern = UserPattern(r"#|(a|aa)+$")
    assert [pattern.spans("# " + "a" * 80 + "!") for _ in range(2)] == [[(0, 1)]] * 2
    assert caplog.text.count("too slow") == 1


@pytest.mark.parametrize("source", ["(", r"\p{L}", "a{99999999999999999999}"])
def test_a_bad_pattern_is_named(source):
    with pytest.raises(PatternError, match="bad regex"):
        UserPattern(source)
