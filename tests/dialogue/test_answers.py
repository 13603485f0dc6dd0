"""Reading what is said while the bot, or tachy, waits."""

import unicodedata

import pytest

from tachy_dialogue.turns.agenda import MOST_HELD, Agenda, Held, Plan
from tachy_dialogue.turns.answers import answer_and_question, joined, verdict_on
from tachy_dialogue.turns.choices import are_suggestions
from tachy_dialogue.turns.policy import Policy


@pytest.mark.parametrize(
    ("answer", "between", "question"),
    [
        ("5 Lê Lợi", ". À mà ", "trả góp cần giấy tờ gì"),
        ("5 le loi", " a ma ", "tra gop can giay to gi"),
        ("5 Lê Lợi, P. Bến Nghé, TP. HCM", ". ", "Ship mất bao lâu?"),
        ("ấp Sao Mai", ", cho em hỏi ", "có ship nhanh không"),
        ("0901234567", "\n", "phí ship bao nhiêu"),
        ("size M", ". ", "Có được đổi trả không"),
        ("có", ". À mà ", "mấy giờ đóng cửa"),
        (unicodedata.normalize("NFD", "5 Lê Lợi"), unicodedata.normalize("NFD", ". À mà "), "ship bao lâu"),
    ],
)
def test_an_answer_is_parted_from_a_question(answer, between, question):
    assert answer_and_question(answer + between + question) == (answer, question)


@pytest.mark.parametrize(
    "text",
    [
        "5 Lê Lợi. Gần chợ Bến Thành",
        "12 Trần Phú TP. Huế ship bao lâu",
        "5 Lê Lợi. Giao giờ nào cũng được",
        "Hàng giao chậm. Sao mà lâu thế?",
        "đặt nhầm màu, à mà nhầm cả size nữa",
        "Ship bao lâu? Trả góp cần gì?",
        "Shop ơi. Cho hỏi ship bao lâu",
        "trả góp cần giấy tờ gì",
        "",
    ],
)
def test_in_doubt_the_form_gets_the_whole_message(text):
    assert answer_and_question(text) is None


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        *[(text, True) for text in ("có", "Dạ vâng ạ", "ok nhé", "đúng rồi em", "dong y")],
        *[(text, False) for text in ("không", "dạ không ạ", "thôi khỏi", "ko", "đừng")],
        *[(text, None) for text in ("có không?", "có, à mà để xem", "có ship không", "ok?", "", "0123456789abcdef")],
    ],
)
def test_only_a_plain_yes_confirms(text, verdict):
    assert verdict_on(Held("hủy đơn", "hủy đơn", Plan()), text) is verdict


def test_an_ambiguous_word_without_marks_does_not_confirm():
    assert not verdict_on(Held("hủy đơn", "hủy đơn", Plan()), "dung")


@pytest.mark.parametrize(
    ("text", "button", "is_suggestion"),
    [
        ("Đơn đang giao.", {"title": "Xem khuyến mãi", "payload": "/promotions"}, True),
        ("Bạn cần gì thêm không?", {"title": "Menu", "payload": "/menu"}, True),
        ("Bạn muốn xem trên web không?", {"title": "Mở", "url": "https://example.com"}, True),
        ("Bạn muốn giao kiểu nào?", {"title": "Nhanh", "payload": "/fast"}, False),
        ("Chọn một chi nhánh:", {"title": "Huế", "payload": "/hue"}, False),
        ("Tổng cộng 5 triệu.", {"title": "Đồng ý", "payload": "/affirm"}, False),
    ],
)
def test_a_suggestion_is_told_from_a_choice(text, button, is_suggestion):
    assert are_suggestions([{"text": text, "buttons": [button]}], Policy()) == is_suggestion


def test_pieces_run_on_unless_one_is_a_whole_question():
    assert joined(["áo này ", "còn không", "", "ship bao lâu"]) == "áo này còn không\nship bao lâu"


def test_the_stack_is_bounded_and_gives_back_the_rest():
    agenda = Agenda()
    requests = [Held(text, text, Plan()) for text in ["dài " * 400, *"abcdefghij"]]
    assert agenda.push(requests) == [requests[0], *requests[1 + MOST_HELD :]]
    assert len(agenda.held) == MOST_HELD
