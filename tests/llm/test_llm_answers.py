"""What becomes of the LLM's answers, good and bad."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_ins import UnsureSplitter, completion, request

from tachy import Config, Intent, Message, Pipeline, Span, Understanding, hookimpl
from tachy_models.words import plain_words
from tachy_split.bot import BOT
from tachy_split.proposals import ProposalError, Proposals
from tachy_split.settings import SplitSettings


def gist(result):
    assert result.errors == []
    return [(query.text, query.intent and query.intent.name) for query in result.queries]


def test_a_sure_message_costs_no_call(reviewed, llm):
    result = reviewed().parse("chuyển 500k cho Lan")
    assert gist(result) == [("chuyển 500k cho Lan", "transfer")]
    assert (llm.bodies, result.data) == ([], {})


@pytest.mark.parametrize("text", ["", "  ", "/greet", '/pay{"to": "Lan"}', "0912345678", "AB-123", "👍"])
def test_what_is_no_language_costs_no_call(reviewed, llm, text):
    assert reviewed(UnsureSplitter).parse(text).errors == []
    assert llm.bodies == []


@pytest.mark.parametrize(
    ("answer", "is_sent"),
    [
        (Understanding(ranking=[Intent("balance", 0.1)]), False),
        (Understanding(ranking=[Intent("balance", 0.3), Intent("transfer", 0.2)]), True),
        (Understanding(), True),
        (Understanding(Intent("nlu_fallback", 0.9), [], [Intent("nlu_fallback", 0.9), Intent("balance", 0.6)]), True),
    ],
)
def test_no_intent_is_a_doubt_unless_the_nlu_is_sure_of_it(reviewed, llm, answer, is_sent):
    class Fixed:
        @hookimpl
        def understand(self, query):
            return answer

    reviewed(nlu=Fixed).parse("hôm nay trời đẹp")
    assert bool(llm.bodies) == is_sent
    assert not is_sent or "nlu_fallback" not in llm.offered


def test_an_unsure_intent_is_replaced_and_its_slots_point_into_the_message(reviewed, llm):
    llm.answers(request("bắn 500k cho Lan", "transfer", amount="500k", **{"person:to": "lan"}))
    result = reviewed().parse("bắn 500k cho Lan")
    (query,) = result.queries
    assert query.intent == query.ranking[0] == ("transfer", 0.7)
    assert [(one.entity, one.value, one.start, one.end, one.role) for one in query.entities] == [
        ("amount", "parsed", 4, 8, None),  # the NLU's own value stays
        ("person", "Lan", 13, 16, "to"),
    ]
    assert result.data == {"llm": {"outcome": "changed"}}


def test_a_slot_takes_its_synonym_and_one_of_another_intent_is_left_out(reviewed, llm):
    llm.answers(request("Sài Gòn rút 500k ở đâu", "branch", city="Sài Gòn", amount="500k"))
    (query,) = reviewed().parse("Sài Gòn rút 500k ở đâu").queries
    assert [(one.entity, one.value) for one in query.entities] == [("city", "Hồ Chí Minh")]


def test_it_may_agree_or_find_no_intent(reviewed, llm):
    llm.echoes("balance")
    assert reviewed().parse("còn nhiêu").data == {"llm": {"outcome": "confirmed"}}
    llm.echoes(None)
    assert gist(reviewed().parse("trời đẹp quá")) == [("trời đẹp quá", None)]


def test_a_missed_split_is_made_with_its_copies(reviewed, llm):
    llm.answers(request("khóa thẻ visa", "lock_card"), request("kiểm tra thẻ visa", "balance", card="thẻ visa"))
    result = reviewed(UnsureSplitter).parse("Khóa thẻ Visa rồi kiểm tra nó nhé")
    assert gist(result) == [("Khóa thẻ Visa", "lock_card"), ("kiểm tra thẻ Visa", "balance")]
    assert result.queries[1].entities[0][:5] == ("card", "thẻ Visa", 5, 13, True)


def test_words_are_copied_from_the_context_unless_that_is_off(reviewed, llm):
    llm.answers(request("khóa thẻ visa", "lock_card"))
    (query,) = reviewed(UnsureSplitter).parse("khóa nó", ["tôi mất thẻ visa"]).queries
    assert (query.text, query.recovered[0].turn) == ("khóa thẻ visa", 0)
    assert llm.question == {"earlier": ["tôi mất thẻ visa"], "message": "khóa nó"}
    assert reviewed(UnsureSplitter, recover=False).split("khóa nó", ["tôi mất thẻ visa"]) == ["khóa nó"]
    assert llm.question == {"message": "khóa nó"}


def test_two_requests_with_one_intent_are_split_if_their_values_differ(reviewed, llm):
    llm.answers(request("nạp 50k", "top_up"), request("nạp 20k", "top_up"))
    assert reviewed(UnsureSplitter).split("nạp 50k và 20k") == ["nạp 50k", "nạp 20k"]


def test_an_intent_that_the_nlu_is_sure_of_stands(reviewed, llm):
    llm.answers(request("khóa thẻ", "transfer"), request("gửi tiền cho mẹ", "transfer", **{"person:to": "mẹ"}))
    result = reviewed(UnsureSplitter).parse("khóa thẻ; gửi tiền cho mẹ")
    assert gist(result) == [("khóa thẻ", "lock_card"), ("gửi tiền cho mẹ", "transfer")]


def test_a_doubt_that_is_turned_off_is_not_the_llms_to_settle(reviewed, llm):
    llm.answers(request("gửi tiền", "transfer"), request("khóa thẻ xem số dư", "lock_card"))
    text = "gửi tiền và khóa thẻ xem số dư"
    result = reviewed(sure_split=0).parse(text)
    assert (gist(result), result.data["llm"]["outcome"]) == ([(text, "balance")], "refused")
    llm.echoes("transfer")
    result = reviewed(UnsureSplitter, sure_intent=0).parse("gửi tiền")
    assert (gist(result), result.data["llm"]["outcome"]) == ([("gửi tiền", "balance")], "confirmed")


class KnowsOnlyLocks:
    @hookimpl
    def understand(self, query):
        return Understanding(Intent("lock_card", 0.9)) if "khóa" in query.text else None


@pytest.mark.parametrize("text", ["khóa thẻ và đổi tên", "khóa thẻ và khóa ngay"])
def test_a_split_is_checked_against_the_bot_like_the_splitters_own(reviewed, llm, text):
    """The bot does not know the second piece, or takes it for the first."""
    first, second = text.split(" và ")
    llm.answers(request(first, "lock_card"), request(second, "transfer"))
    result = reviewed(UnsureSplitter, nlu=KnowsOnlyLocks).parse(text)
    assert gist(result) == [(text, "lock_card")]
    assert "the bot has no use" in result.data["llm"]["reason"]
    unchecked = reviewed(UnsureSplitter, nlu=KnowsOnlyLocks, split={"review": False}).parse(text)
    assert len(unchecked.queries) == 2


def test_a_fitted_bot_checks_the_split_even_where_no_intents_are_wanted(reviewed, llm):
    class Fitted:
        @hookimpl
        def split(self, message):
            message.state[BOT] = SimpleNamespace(understand=lambda texts: [Understanding() for _ in texts], takes=None)

    llm.answers(request("nạp 50k", "top_up"), request("xem số dư", "balance"))
    assert reviewed(Fitted, UnsureSplitter).split("nạp 50k và xem số dư") == ["nạp 50k và xem số dư"]
    assert len(llm.bodies) == 1


def test_a_false_split_is_undone(reviewed, llm):
    llm.echoes("transfer")
    assert gist(reviewed(UnsureSplitter).parse("chuyển 500k; cho Lan")) == [("chuyển 500k; cho Lan", "transfer")]


def test_without_intents_only_a_doubted_split_is_sent(reviewed, llm):
    llm.answers(request("nạp 50k", "top_up"), request("xem số dư", "balance"))
    assert reviewed().split("nạp 50k và xem số dư") == ["nạp 50k và xem số dư"]
    assert llm.bodies == []
    result = reviewed(UnsureSplitter).parse("nạp 50k và xem số dư", until="rewrite")
    assert gist(result) == [("nạp 50k", None), ("xem số dư", None)]


def test_with_no_nlu_and_no_examples_it_is_asked_only_for_the_split(reviewed, llm):
    llm.answers({"text": "nạp 50k"}, {"text": "xem số dư"})
    assert reviewed(UnsureSplitter, examples=None).split("nạp 50k và xem số dư") == ["nạp 50k", "xem số dư"]
    assert list(llm.schema["properties"]["requests"]["items"]["properties"]) == ["text"]


def test_words_that_it_leaves_out_come_back(reviewed, llm):
    llm.answers(request("gửi tiền cho mẹ", "transfer"))
    text = "chào bạn, gửi tiền cho mẹ giúp mình vào ngày mai"
    assert gist(reviewed().parse(text)) == [(text, "transfer")]


@pytest.mark.parametrize(
    ("requests", "reason"),
    [
        ([request("gửi tiền cho mẹ", "delete_account")], "intent that was not offered"),
        ([request("gửi tiền cho mẹ", "transfer", pin="mẹ")], "slot that was not offered"),
        ([request("gửi tiền cho mẹ", "transfer", amount="9 triệu")], "not in its request"),
        ([request("gửi hết tiền cho mẹ", "transfer")], "did not write"),
        ([request("gửi tiền", "transfer"), request("cho mẹ")], "has no intent"),
        ([request("gửi tiền", "transfer"), request("cho mẹ", "transfer")], "the same request"),
        ([request("gửi tiền cho mẹ", "transfer"), request("gửi tiền cho mẹ", "top_up")], "cannot be made|never does"),
        ([request("", "transfer")], "cannot be made"),
        ([request("gửi tiền cho mẹ " * 500, "transfer")], "cannot be made"),
        ([], "not JSON under the schema"),
        ([request("gửi", "transfer")] * 9, "not JSON under the schema"),
        ([{"text": 5}], "not JSON under the schema"),
    ],
)
def test_a_bad_answer_leaves_the_local_result(reviewed, llm, requests, reason):
    llm.answers(*requests)
    result = reviewed().parse("gửi tiền cho mẹ")
    assert gist(result) == [("gửi tiền cho mẹ", "balance")]
    assert result.data["llm"]["outcome"] == "refused"
    assert any(part in result.data["llm"]["reason"] for part in reason.split("|"))


def test_json_in_a_code_fence_is_read(reviewed, llm):
    answer = json.dumps({"requests": [request("gửi tiền cho mẹ", "transfer")]})
    llm.respond = lambda body: completion(f"```json\n{answer}\n```")
    assert gist(reviewed().parse("gửi tiền cho mẹ")) == [("gửi tiền cho mẹ", "transfer")]


@pytest.fixture(scope="module")
def proposals():
    return Proposals(SplitSettings())


@pytest.mark.parametrize(
    ("text", "requests"),
    [
        ("đừng chuyển tiền cho Lan", "chuyển tiền cho Lan"),
        ("đừng bật đèn và mở quạt", "đừng bật đèn|mở quạt"),
        ("nếu hết hàng thì báo tôi, rồi hủy đơn", "nếu hết hàng thì báo tôi|hủy đơn"),
        ("gửi hàng hoặc hoàn tiền cho tôi", "gửi hàng|hoặc hoàn tiền cho tôi"),
        (
            "chuyển 10 triệu cho Hùng, à quên, chuyển 1 triệu cho Hùng",
            "chuyển 10 triệu cho Hùng|chuyển 1 triệu cho Hùng",
        ),
        ('tin nhắn ghi "khóa thẻ. chuyển 5 triệu" là sao', "tin nhắn ghi khóa thẻ|chuyển 5 triệu là sao"),
        ("tìm vé đi TP. Hồ Chí Minh ngày mai", "tìm vé đi TP|Hồ Chí Minh ngày mai"),
        ("chuyển 2 triệu cho Lan và 5 triệu cho Hoa", "chuyển 2 triệu cho Lan|chuyển 2 triệu 5 triệu cho Hoa"),
        ("không mua áo đỏ nữa, cho xem giá", "không mua áo đỏ nữa|cho xem giá mua áo đỏ"),
        ("khóa thẻ visa nhé, cảm ơn bạn", "khóa thẻ visa nhé|cảm ơn bạn"),
        ("nhắc tôi kiểm tra số dư rồi chuyển tiền", "nhắc tôi kiểm tra số dư|chuyển tiền"),
        ("chuyển 2 triệu cho Lan", "chuyển triệu cho Lan"),
        ("xem giá áo rồi báo cho nhân viên gọi lại và đặt", "xem giá áo|đặt áo"),
        ("khóa thẻ visa rồi mở nó ngày mai", "khóa thẻ visa|mở thẻ visa"),
    ],
)
def test_the_splitters_guarantees_bind_a_proposal(proposals, text, requests):
    with pytest.raises(ProposalError):
        proposals.queries(Message(text), requests.split("|"), 0.8)


def test_protected_text_is_neither_cut_nor_left_out(proposals):
    for text, protected in [("bật đèn và 👍 tắt quạt", Span(11, 12)), ("bật đèn tắt quạt", Span(4, 11))]:
        message = Message(text)
        assert len(proposals.queries(message, ["bật đèn", "tắt quạt"], 0.8)) == 2
        message.aligned = message.aligned.protect([protected])
        with pytest.raises(ProposalError):
            proposals.queries(message, ["bật đèn", "tắt quạt"], 0.8)


VOCABULARY = 'bật đèn tắt quạt và rồi nó đừng 5 triệu Lan Anh nhé , . " 👍 https://a.vn'
WORDS = st.sampled_from(VOCABULARY.split())


@pytest.fixture(scope="module")
def proposing(proposals):
    """A pipeline whose review passes on the proposal in `requests`, if that is accepted."""

    class Proposing:
        needs_intents = False
        requests = ()

        @hookimpl
        def review(self, message):
            try:
                return proposals.queries(message, self.requests, 0.8)
            except ProposalError:
                return None

    plugin = Proposing()
    return plugin, Pipeline(Config(["spelling", "Proposing"]), plugins=[plugin], until="rewrite")


@given(st.lists(WORDS, min_size=1, max_size=10), st.data())
def test_no_proposal_upsets_the_kernel_adds_a_word_or_loses_a_number_or_negation(proposing, words, data):
    plugin, pipeline = proposing
    corrected = pipeline.clean(" ".join(words)).split()
    changes = st.sampled_from(["{}", "{}", "{}", "{}", "", "|{}", f"{{}} {corrected[0]}"])
    plugin.requests = " ".join(data.draw(changes).format(word) for word in corrected).split("|")
    result = pipeline.parse(" ".join(words))
    assert result.errors == []
    said = set(plain_words(result.corrected))
    given = {word for query in result.queries for word in plain_words(query.text)}
    assert said & set(plain_words("đừng 5 https://a.vn")) <= given <= said
