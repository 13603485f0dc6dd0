"""Without `tachy fit`, the NLU in use reviews each split, where asking it is free."""

import pytest

from tachy import Config, Intent, Pipeline, Slot, Understanding, hookimpl

INTENTS = {"giá": "price", "bao nhiêu tiền": "price", "còn hàng": "stock", "bảo hành": "warranty", "mở cửa": "hours"}


class Shop:
    """Warranty terms are the same for everything, so that intent has no product."""

    @hookimpl
    def understand(self, query):
        intent = next((intent for words, intent in INTENTS.items() if words in query.text), None)
        slots = [Slot("product", *span) for span in query.find(r"quạt \w+") if intent != "warranty"]
        return Understanding(intent and Intent(intent, 0.99), slots)


def requests(text, nlu=Shop, **settings):
    pipeline = Pipeline(Config(["split", nlu.__name__], {"split": settings}), plugins=[nlu])
    return [query.text for query in pipeline.parse(text).queries]


@pytest.mark.parametrize(
    "text", ["quạt Senko giá bao nhiêu rồi bật đèn bếp", "quạt Senko giá bao nhiêu? gửi bảng giá quạt Senko cho tôi"]
)
def test_an_unknown_or_repeated_piece_keeps_the_message_whole(text):
    assert requests(text) == [text]
    assert len(requests(text, review=False)) == 2


def test_one_intent_with_two_entities_is_two_requests():
    text = "quạt Senko giá bao nhiêu, còn quạt Asia thì sao"
    assert requests(text) == ["quạt Senko giá bao nhiêu", "quạt Asia giá bao nhiêu"]


def test_a_copy_stays_only_where_the_nlu_finds_its_entity():
    text = "quạt Senko còn hàng không, giá bao nhiêu, bảo hành bao lâu"
    assert requests(text, review=False)[1:] == ["quạt Senko giá bao nhiêu", "quạt Senko bảo hành bao lâu"]
    assert requests(text)[1:] == ["quạt Senko giá bao nhiêu", "bảo hành bao lâu"]


def test_an_nlu_with_side_effects_is_not_asked():
    class Billed(Shop):
        has_side_effects = True

    assert len(requests("quạt Senko giá bao nhiêu rồi bật đèn bếp", Billed)) == 2


def test_the_shipped_nlu_is_no_judge_of_somebody_elses_bot(pipeline):
    text = "phí thường niên bao nhiêu và làm thẻ cần giấy tờ gì"
    assert [query.text for query in pipeline.parse(text).queries] == pipeline.split(text) != [text]
