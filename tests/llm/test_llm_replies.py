"""Wording tachy's own sentences."""

import json

import pytest
from stand_ins import completion

from tachy import Config, Pipeline, PluginLoadError, Reply, Session
from tachy_dialogue.language import read_data
from tachy_dialogue.voice import Voice, listen
from tachy_llm.acts import act_of

REQUEST = "đổi PIN {thẻ} ”9704 1234“ của tôi"
NOT_UNDERSTOOD = Voice({}).say("not_understood", None, [REQUEST])


@pytest.fixture
def wording(llm, llm_server):
    server = {"url": f"{llm_server.url}/v1", "model": "small", "timeout": 60, "calls_per_minute": 2}
    config = Config(["llm", "replies", "llm_replies"], {"llm": server, "llm_replies": {"style": "vui vẻ"}})
    with Pipeline(config) as pipeline:
        yield pipeline


def says(llm, text):
    llm.respond = lambda body: completion(json.dumps({"text": text}))


def said(pipeline, *messages):
    prepared = pipeline.prepare("xin chào")
    prepared.finish()
    (reply,) = prepared.reply([Reply(None, list(messages))])
    assert prepared.errors == []
    return reply.messages


@pytest.mark.parametrize("bots_words", ["", "Em chào anh/chị ạ", "Chúng tôi cảm ơn quý khách"])
def test_every_sentence_gives_its_act_back_without_the_customers_words(bots_words):
    session = Session()
    listen(session, bot=[bots_words])
    for name, template in read_data("sentences.toml")["acts"].items():
        sentence = Voice({}).say(name, session, [REQUEST, "xem số dư"])
        act = act_of(sentence)
        if "?" in template:
            assert act is None
        elif "{" in template:
            assert (act.name, act.plain.replace("{request}", act.request or "")) == (name, sentence)
            assert "9704" not in act.plain


def test_a_sentence_is_worded_from_its_act_and_keeps_its_buttons(wording, llm):
    says(llm, "Ui, mình chưa rõ ý {request} lắm!")
    buttons = [{"title": "Thử lại", "payload": "/retry"}]
    worded = said(wording, {"text": NOT_UNDERSTOOD, "buttons": buttons})
    assert worded == [{"text": f"Ui, mình chưa rõ ý “{REQUEST}” lắm!", "buttons": buttons}]
    assert (llm.question["act"], llm.question["slots"]) == ("not_understood", {"i": "mình", "request": "{request}"})
    assert llm.turns[0]["content"].endswith("vui vẻ")
    assert "9704" not in json.dumps(llm.bodies)
    assert said(wording, {"text": NOT_UNDERSTOOD.replace("PIN", "tên")})[0]["text"].startswith("Ui")
    assert len(llm.bodies) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Mình chưa rõ ý đó lắm.",
        "Mình chưa rõ {request}, {request}.",
        "Tớ chưa rõ {request}.",
        "Mình chưa rõ {request}, gọi 1900 1234 nhé.",
        "Mình chưa rõ {request}, vào lua.vn nhé.",
        "Mình chưa rõ <b>{request}</b>.",
        "Mình chưa rõ {request}" + ", thật đấy" * 10,
        "Mình đã làm xong {request}.",
        "Mình chưa rõ {request} à?",
        "",
    ],
)
def test_a_wording_that_loses_a_value_or_adds_something_is_not_used(wording, llm, text):
    says(llm, text)
    assert said(wording, {"text": NOT_UNDERSTOOD}) == [{"text": NOT_UNDERSTOOD}]
    assert len(llm.bodies) == 1


def test_other_texts_never_leave(wording, llm):
    messages = [{"text": "Số thẻ của bạn là 9704 1234."}, {"image": "a.png"}, {"text": None}]
    assert said(wording, *messages) == messages
    assert llm.bodies == []


def test_the_apology_of_the_replies_plugin_is_worded_and_the_bots_own_text_is_not(wording, llm):
    says(llm, "Mình chưa rõ {request}.")
    prepared = wording.prepare("đổi mã PIN")
    (query,) = prepared.finish().queries
    answers = [Reply(query, [{"text": "Số dư là 5 triệu."}]), Reply(query, [{"text": NOT_UNDERSTOOD}])]
    texts = [said["text"] for reply in prepared.reply(answers) for said in reply.messages]
    assert texts == ["Số dư là 5 triệu.", "Mình chưa rõ “đổi mã PIN”.", NOT_UNDERSTOOD]


def test_both_plugins_share_the_cap(wording, llm):
    for text in ("gửi tiền", "nạp thẻ"):
        wording.parse(text)
    assert said(wording, {"text": NOT_UNDERSTOOD}) == [{"text": NOT_UNDERSTOOD}]
    assert [turn["role"] for body in llm.bodies for turn in body["messages"]] == ["system", "user"] * 2
    assert "act" not in llm.question


def test_it_needs_a_server():
    with pytest.raises(PluginLoadError, match=r"\[llm\] setting: `url`"):
        Pipeline(Config(["llm_replies"]))
