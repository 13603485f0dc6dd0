"""The `replies` plugin, and tachy's own sentences."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy import Config, ParsedQuery, Pipeline, PluginLoadError, Reply, Session

MORE = "Anh cần gì thêm không ạ?"
WHERE = "Anh nhận hàng ở đâu ạ?"
SORRY = "Xin lỗi, tôi chưa hiểu. Bạn nói lại được không?"


def merger(**table):
    pipeline = Pipeline(Config(["replies"], {"replies": table}))

    def merge(*answers, message="một và hai", session=None):
        """Each answer is one turn's messages, in which a string is a text."""
        replies = []
        for number, answer in enumerate(answers, 1):
            query = ParsedQuery(f"ý {number}", 0, 0, 1.0, None, [], [], [], {})
            replies.append(Reply(query, [{"text": said} if isinstance(said, str) else said for said in answer]))
        prepared = pipeline.prepare(message, session=session)
        merged = [said for reply in prepared.reply(replies) for said in reply.messages]
        assert prepared.errors == []
        return [said["text"] if list(said) == ["text"] else said for said in merged]

    return merge


merge = merger()


@pytest.mark.parametrize(
    ("answers", "merged"),
    [
        ([["Xong."], ["Xong."]], ["Xong."]),
        (
            [["Chào anh!", "Giá 5 triệu."], ["Xin chào anh Nam ạ.", "Còn hàng."]],
            ["Chào anh!", "Giá 5 triệu.", "Còn hàng."],
        ),
        ([["Chào anh! Giá 5 triệu."], ["Chào anh! Còn hàng."]], ["Chào anh! Giá 5 triệu.", "Còn hàng."]),
        ([[f"Giá 5.000 đ. {MORE}"], [f"Còn hàng. {MORE}"]], ["Giá 5.000 đ.", f"Còn hàng. {MORE}"]),
        ([["Giá 5 triệu.", MORE], ["Còn hàng."]], ["Giá 5 triệu.", "Còn hàng.", MORE]),
        ([["Giá 5 triệu.", MORE], ["Còn hàng.", MORE]], ["Giá 5 triệu.", "Còn hàng.", MORE]),
        ([[WHERE], [f"Còn hàng. {MORE}"]], ["Còn hàng.", WHERE]),
        ([["Chào bạn, mình giúp gì được ạ?"], ["Còn hàng."]], ["Chào bạn", "Còn hàng."]),
        (
            [["Chào anh, đơn đang giao."], ["Chào anh, trời nắng."]],
            ["Chào anh, đơn đang giao.", "Chào anh, trời nắng."],
        ),
        (
            [["Giá 5 triệu, anh cần gì thêm không?"], ["Còn hàng."]],
            ["Giá 5 triệu, anh cần gì thêm không?", "Còn hàng."],
        ),
        ([["Xong.", "Xong.", MORE, "Chào anh!"]], ["Xong.", "Xong.", MORE, "Chào anh!"]),
    ],
)
def test_repeats_go_and_the_open_question_comes_last(answers, merged):
    assert merge(*answers) == merged


def test_a_fallback_beside_an_answer_names_its_part():
    assert merge([SORRY], ["Còn hàng."]) == ["Còn hàng.", "Riêng phần “ý 1” thì tôi chưa hiểu.", SORRY]
    assert merge([SORRY], [SORRY], [WHERE])[0].startswith("Riêng phần “ý 1” và “ý 2” thì")
    assert merge([SORRY], [SORRY]) == [SORRY]
    assert merge(["Nếu chưa hiểu, anh gọi 1900."], ["Còn hàng."]) == ["Nếu chưa hiểu, anh gọi 1900.", "Còn hàng."]
    assert "“ý 2”" in merger(fallbacks=["Hả?"])(["Còn hàng."], ["Hả?"])[1]


@pytest.mark.parametrize(
    ("message", "answer", "sentence"),
    [
        ("cho chị hỏi", "Còn hàng.", "Em chưa rõ “ý 2” của chị."),
        ("anh muốn mua", "Bạn chờ mình chút.", "Em chưa rõ “ý 2” của anh."),
        ("chị ơi cho em hỏi", "Còn hàng.", "Chị chưa rõ “ý 2” của em."),
        ("hỏi chút", "Em gửi anh bảng giá.", "Em chưa rõ “ý 2” của anh."),
        ("sách tiếng Anh mua cho anh Nam", "Còn hàng.", "Mình chưa rõ “ý 2” của bạn."),
    ],
)
def test_an_owners_example_is_said_in_the_conversations_pronouns(message, answer, sentence):
    example = unicodedata.normalize("NFD", "Mình chưa rõ “đổi quà” của bạn.")
    own = merger(say={"not_understood": example}, fallbacks=["Hả?"])
    assert own([answer], ["Hả?"], message=message)[1] == sentence


def test_pronouns_are_remembered():
    session = Session()
    merge(["Còn hàng."], message="cho chị hỏi", session=session)
    assert merge(["Còn hàng."], [SORRY], session=session)[1] == "Riêng phần “ý 2” thì em chưa hiểu ạ."


@pytest.mark.parametrize(
    ("say", "cause"), [({"sorry": "x"}, "valid ones: holding"), ({"holding": "Chờ nhé."}, "quotes")]
)
def test_a_bad_example_is_named(say, cause):
    with pytest.raises(PluginLoadError, match=cause):
        merger(say=say)


TEXTS = st.sampled_from(["Chào anh!", "Giá 5 triệu.", "Còn hàng.", MORE, WHERE, SORRY, "", "…"])
EXTRAS = st.sampled_from([{}, {}, {"image": "a.png"}, {"buttons": [{"title": "A"}]}, {"custom": {"k": 1}}, {"text": 5}])
MESSAGES = st.builds(lambda texts, extra: {"text": " ".join(texts)} | extra, st.lists(TEXTS, max_size=3), EXTRAS)


@given(st.lists(st.lists(MESSAGES, max_size=3), max_size=4))
def test_nothing_is_lost_or_reworded(answers):
    given_messages = [said for answer in answers for said in answer]
    merged = merge(*answers)
    assert all(said in merged for said in given_messages if len(said) > 1)
    before = [str(said["text"]) for said in given_messages]
    after = [str(said["text"] if isinstance(said, dict) else said) for said in merged]
    for fact in ["Giá 5 triệu.", "Còn hàng.", WHERE]:
        assert any(fact in text for text in after) == any(fact in text for text in before)
    assert all(text.startswith("Riêng phần") or any(text in whole for whole in before) for text in after)
