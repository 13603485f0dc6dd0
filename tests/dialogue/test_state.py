"""The `dialogue` plugin, with a trained NLU, the shipped one, and one that it knows nothing about."""

import json
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_dialogues import BOTS, DATA, read_dialogues, score

from tachy import Config, Intent, Pipeline, Reply, Session, Slot, Understanding, hookimpl
from tachy.testing import ODD_TEXTS
from tachy_dialogue import bot_asked, slots_in


class Keywords:
    """Stands for somebody else's NLU: sure of everything, and with no examples to read."""

    replaces = "nlu"
    INTENTS = (("đóng cửa", "hours"), ("giá", "price"), ("có .* không", "stock"), ("mua", "buy"))
    ENTITIES = (
        ("product", "áo khoác|quần jean"),
        ("mau_sac", "(?<=màu )(?:trắng|đen|đỏ)"),
        ("city", "Huế"),
        ("size", r"(?<=size )[SML]\b"),
    )

    @hookimpl
    def understand(self, query):
        intent = next((name for pattern, name in self.INTENTS if query.find(pattern)), "other")
        slots = [Slot(entity, *span) for entity, pattern in self.ENTITIES for span in query.find(pattern)]
        return Understanding(Intent(intent, 0.99), slots)


def with_keywords(**table):
    return Pipeline(Config(settings={"dialogue": table}), plugins=[Keywords])


@pytest.fixture(scope="module")
def foreign():
    return with_keywords()


def talk(pipeline, *lines):
    """The last result. The session is stored and read back between messages, as it is in Redis."""
    session = Session()
    for line in lines:
        if line.startswith("> "):
            bot_asked(session, line.removeprefix("> "))
            continue
        result = pipeline.parse(line, session=session)
        assert result.errors == []
        session = Session.from_dict(json.loads(json.dumps(session.to_dict())))
    return result


def slots(result):
    return result.to_dict()["state"]["slots"]


def texts(result):
    return [query.text for query in result.queries]


def test_the_written_dialogues_meet_their_targets(tracking):
    counts = Counter()
    for bot in BOTS:
        counts += score(tracking(bot), read_dialogues(bot, set_aside=False))
    assert counts["state_right"] >= 0.85 * counts["turns"]
    assert counts["leaked"] < 0.01 * counts["unrelated"]
    assert counts["completed"] >= 0.85 * counts["follow_ups"]


def test_there_are_200_dialogues_and_few_of_their_turns_happen_to_be_training_examples():
    dialogues = {bot: read_dialogues(bot, set_aside=False) + read_dialogues(bot, set_aside=True) for bot in BOTS}
    assert sum(map(len, dialogues.values())) == 200
    turns = [(bot, turn.text) for bot, own in dialogues.items() for dialogue in own for turn in dialogue]
    examples = {bot: re.sub(r"\[|\](\(\w+\)|\{.*?\})", "", (DATA / f"{bot}.yml").read_text("utf-8")) for bot in BOTS}
    copied = [text for bot, text in turns if f"- {text}\n" in examples[bot]]
    assert len(copied) < 0.05 * len(turns)


def test_there_is_no_state_unless_the_table_asks_for_it(pipeline):
    assert "state" not in pipeline.parse("xin chào", session=Session()).to_dict()


def test_a_follow_up_is_completed_and_an_unrelated_question_is_left_alone(tracking):
    shop = tracking("shop")
    first = "áo khoác có màu trắng không"
    (query,) = talk(shop, first, "mấy giờ đóng cửa", "còn màu đen thì sao").queries
    assert (query.text, query.intent.name) == ("áo khoác có màu đen không", "check_stock")
    assert [entity[:5] for entity in query.entities] == [
        ("product", "áo khoác", None, None, True),
        ("color", "đen", 8, 11, False),
    ]
    assert query.data["completed"] == ["product"]
    result = talk(shop, first, "mấy giờ đóng cửa")
    assert (texts(result), result.queries[0].entities) == (["mấy giờ đóng cửa"], [])
    assert result.to_dict()["state"] == {"slots": {"product": "áo khoác", "color": "trắng"}, "requested": ["hours"]}


@pytest.mark.parametrize(
    ("lines", "state"),
    [
        (["không phải Huế, Tam Kỳ"], {"city.from": "Hà Nội", "city.to": "Tam Kỳ"}),
        (["khong phai Ha Noi, Vinh"], {"city.from": "Vinh", "city.to": "Huế"}),
        (["Vinh chứ không phải Huế"], {"city.from": "Hà Nội", "city.to": "Vinh"}),
        (["thôi không đi Huế nữa"], {"city.from": "Hà Nội"}),
        (["ngày nào cũng được"], {"city.from": "Hà Nội", "city.to": "Huế", "date": "dontcare"}),
        (["ngày mai cũng được"], {"city.from": "Hà Nội", "city.to": "Huế", "date": "ngày mai"}),
        (["> Anh cần mấy vé ạ?", "3"], {"city.from": "Hà Nội", "city.to": "Huế", "seats": "3"}),
        (["> Anh đi từ đâu ạ?", "Phủ Lý"], {"city.from": "Phủ Lý", "city.to": "Huế"}),
        (["> Anh có yêu cầu gì về giờ không?", "không"], {"city.from": "Hà Nội", "city.to": "Huế", "time": "dontcare"}),
        (["3"], {"city.from": "Hà Nội", "city.to": "Huế", "seats": "3"}),
        (["à không phải, Vinh cơ"], {"city.from": "Hà Nội", "city.to": "Vinh"}),
        (["đặt vé đi Đà Lạt, à không, Vinh"], {"city.from": "Hà Nội", "city.to": "Vinh"}),
        (["bỏ đi"], {"city.from": "Hà Nội", "city.to": "Huế"}),
        (["đặt vé từ Huế đi Vinh"], {"city.from": "Huế", "city.to": "Vinh"}),
    ],
)
def test_values_change_go_and_answer_questions(tracking, lines, state):
    assert slots(talk(tracking("coach"), "đặt vé từ Hà Nội đi Huế", *lines)) == state


def test_one_value_can_fill_two_roles(tracking):
    result = talk(tracking("coach"), "đặt vé đi Huế", "> Anh đi từ đâu ạ?", "Huế")
    assert slots(result) == {"city.to": "Huế", "city.from": "Huế"}


def test_a_bare_value_fills_what_is_missing(tracking):
    assert slots(talk(tracking("coach"), "đặt vé đi Huế", "Phủ Lý")) == {"city.to": "Huế", "city.from": "Phủ Lý"}


def test_a_bare_number_takes_the_words_of_the_one_that_it_replaces(tracking):
    result = talk(tracking("bank"), "lãi suất 6 tháng bao nhiêu", "còn 9 thì sao")
    assert (texts(result), slots(result)) == (["lãi suất 9 tháng bao nhiêu"], {"term": "9 tháng"})


@pytest.mark.parametrize(
    "follow_up", ["không phải Lan, Linh", "à 3 triệu", "còn Trang thì sao", "tôi muốn chuyển khoản"]
)
def test_a_command_that_has_run_is_not_made_again(tracking, follow_up):
    result = talk(tracking("bank"), "chuyển 2 triệu cho Lan", follow_up)
    assert texts(result) == [follow_up]


def test_a_new_command_does_not_take_the_values_of_an_earlier_one(tracking):
    (query,) = talk(tracking("bank"), "chuyển 2 triệu cho Lan", "tôi muốn gửi tiết kiệm").queries
    assert query.entities == []


def test_an_answer_goes_to_the_bot_as_it_was_said(tracking):
    assert texts(talk(tracking("shop"), "áo thun còn hàng không", "> Bạn tìm màu nào ạ?", "đen")) == ["đen"]


def test_another_topic_is_no_new_value(tracking):
    result = talk(tracking("shop"), "áo thun giá bao nhiêu", "còn bảo hành thì sao")
    assert not any("giá" in text for text in texts(result))


@pytest.mark.parametrize("order", ["mua quần jean", "thế mình muốn mua quần jean", "à mua quần jean"])
def test_a_value_with_a_verb_of_its_own_is_a_new_request(foreign, order):
    result = talk(foreign, "mình muốn mua áo khoác", "áo khoác giá bao nhiêu", order)
    assert (texts(result), result.queries[0].intent.name) == ([order], "buy")


def test_a_pronoun_is_no_place():
    pipeline = with_keywords(takes={"price": ["city"]})
    assert texts(talk(pipeline, "mua ở Huế", "giá nó bao nhiêu")) == ["giá nó bao nhiêu"]
    assert texts(talk(pipeline, "mua ở Huế", "giá ở đó bao nhiêu")) == ["giá ở Huế bao nhiêu"]


def test_a_pointer_reaches_no_further_than_the_request_before_it():
    class Cuts:
        replaces = "split"

        @hookimpl
        def split(self, message):
            return message.find(r"(?:^|(?<= rồi )).+?(?= rồi |$)")

    pipeline = Pipeline(Config(settings={"dialogue": {}}), plugins=[Keywords, Cuts])
    first = "áo khoác giá bao nhiêu"
    assert texts(talk(pipeline, first, "tìm giày rồi báo giá nó")) == ["tìm giày", "báo giá nó"]
    assert texts(talk(pipeline, first, "báo giá nó rồi mua nó")) == ["báo giá áo khoác", "mua áo khoác"]


def test_the_shipped_nlu_needs_no_settings():
    pipeline = Pipeline(Config(settings={"dialogue": {}}))
    result = talk(pipeline, "thời tiết ở Huế hôm nay thế nào", "còn Đà Nẵng thì sao")
    assert texts(result) == ["thời tiết ở Đà Nẵng hôm nay thế nào"]
    assert slots(result) == {"date": "hôm nay", "place_name": "Đà Nẵng"}
    (query,) = talk(pipeline, "thời tiết ở Huế hôm nay thế nào", "mấy giờ đóng cửa").queries
    assert (query.text, query.recovered) == ("mấy giờ đóng cửa", [])
    assert not any(entity.inferred for entity in query.entities)


def test_an_unknown_nlu_is_learned_from_the_conversation(foreign):
    first = "áo khoác có màu trắng không"
    assert texts(talk(foreign, first, "còn màu xanh rêu thì sao")) == ["áo khoác có màu xanh rêu không"]
    assert texts(talk(foreign, first, "giá bao nhiêu")) == ["áo khoác màu trắng giá bao nhiêu"]
    assert texts(talk(foreign, first, "mấy giờ đóng cửa")) == ["mấy giờ đóng cửa"]


def test_an_unknown_nlu_is_asked_what_it_calls_a_slot(foreign):
    assert slots(talk(foreign, "mua áo khoác", "màu nào cũng được")) == {"product": "áo khoác", "mau_sac": "dontcare"}
    assert slots(talk(foreign, "mua áo khoác", "> Bạn mặc size gì?", "L")) == {"product": "áo khoác", "size": "L"}


def test_an_owner_says_what_an_intent_takes_and_requests():
    pipeline = with_keywords(takes={"price": ["product"]}, requests={"price": ["giá"]}, words={"fit": ["dáng"]})
    result = talk(pipeline, "áo khoác có màu trắng không", "dáng nào cũng được", "cho xin giá")
    assert texts(result) == ["áo khoác cho xin giá"]
    assert result.to_dict()["state"]["requested"] == ["giá"]
    assert slots(result)["fit"] == "dontcare"


def test_an_entity_can_mark_what_is_requested():
    class Marks:
        replaces = "nlu"

        @hookimpl
        def understand(self, query):
            phones = [Slot("phone", *span, role="requested") for span in query.find("số điện thoại")]
            addresses = [Slot("requested", *span, value="address") for span in query.find("địa chỉ")]
            return Understanding(Intent("ask_info", 1.0), phones + addresses)

    pipeline = Pipeline(Config(["Marks", "dialogue"]), plugins=[Marks])
    assert talk(pipeline, "xin số điện thoại với địa chỉ").to_dict()["state"] == {
        "slots": {},
        "requested": ["address", "phone"],
    }
    assert (
        "address" in talk(pipeline, "quán nào ngon", "> Anh cần địa chỉ không?", "có").to_dict()["state"]["requested"]
    )


def test_a_form_takes_any_answer_but_a_secret_is_not_kept(foreign):
    session = Session(max_turns=0)
    for slot, answer in [("address", "ngõ 5 Lê Lợi, gần chợ và trường học"), ("otp_code", "481516")]:
        bot_asked(session, slot=slot)
        foreign.parse(answer, session=session)
    assert slots_in(session) == {"address": "ngõ 5 Lê Lợi, gần chợ và trường học"}
    assert "481516" not in json.dumps(session.to_dict())


def test_the_bots_question_is_heard_in_its_reply(foreign):
    session = Session()
    prepared = foreign.prepare("mua áo khoác size M", session=session)
    answer = Understanding(Intent("buy", 1.0), [Slot("size", 18, 19)])
    (query,) = prepared.finish([answer]).queries
    prepared.reply([Reply(query, [{"text": "Hết size M rồi. Bạn lấy size nào ạ?"}])])
    assert slots(foreign.parse("L", session=session)) == {"size": "L"}


def test_sessions_do_not_mix_and_no_session_has_no_memory(foreign):
    talk(foreign, "áo khoác có màu trắng không")
    assert slots(talk(foreign, "mấy giờ đóng cửa")) == {}
    assert slots(foreign.parse("quần jean giá bao nhiêu")) == {"product": "quần jean"}
    assert slots(foreign.parse("")) == {}


def test_a_session_stays_within_its_size():
    class Endless:
        replaces = "nlu"

        @hookimpl
        def understand(self, query):
            return Understanding(Intent(query.text[:4], 1.0), [Slot(f"slot{query.text[:4]}", 5, len(query.text))])

    pipeline = Pipeline(Config(["Endless", "dialogue"]), plugins=[Endless])
    session = Session(max_turns=0)
    for number in range(120):
        assert pipeline.parse(f"{number:04} " + "dài " * (45 if number % 2 else 450), session=session).errors == []
    assert len(json.dumps(session.to_dict(), ensure_ascii=False)) < 30_000


CUES = "còn|thì sao|không phải|nào|cũng được|bỏ|nữa|đổi|thành|đó|nó|à|ạ"
PIECES = f"{CUES}|Huế|Vinh|đi|từ|ngày mai|2|16|vé|giá|,|.|?|\n|😀|{{}}"


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES.split("|")), max_size=6).map(" ".join), max_size=4))
def test_no_conversation_breaks_it(tracking, foreign, lines):
    for pipeline, first in [(tracking("coach"), "giá 2 vé từ Hà Nội đi Huế ngày 15"), (foreign, "áo khoác giá?")]:
        result = talk(pipeline, first, *lines)
        for entity in (entity for query in result.queries for entity in query.entities):
            assert entity.start is None or 0 <= entity.start <= entity.end <= len(result.text)


def test_odd_texts_do_not_break_it(tracking):
    talk(tracking("shop"), "áo thun giá bao nhiêu", *ODD_TEXTS, *(f"còn {text} thì sao"[:2000] for text in ODD_TEXTS))
