import re

import pytest
import tachy_mask

from tachy import Config, Intent, Pipeline, RequiredPluginError, Slot, Understanding, hookimpl
from tachy.testing import check_plugin


class Hosted:
    """An NLU that remembers what it saw, and makes a value of each long number."""

    def __init__(self, resolve=str):
        self.seen, self.resolve = [], resolve

    @hookimpl
    def understand(self, query):
        self.seen.append(query.text)
        numbers = re.finditer(r"\d{9,}", query.text)
        return Understanding(Intent("ask", 1.0), [Slot("number", *m.span(), self.resolve(m[0])) for m in numbers])


def behind_mask(nlu, *beside):
    return Pipeline(Config([*beside, "tachy_mask", "Hosted"]), plugins=[tachy_mask, nlu])


@pytest.mark.parametrize(
    ("number", "stand_in"),
    [
        ("0912345678", "0900000001"),
        ("0912.345.678", "0900000001"),
        ("+84 912 345 678", "0900000001"),
        ("(024) 3825 1234", "0900000001"),
        ("０９１２３４５６７８", "0900000001"),
        ("079 203 001 234", "001000000001"),
        ("123456789", "001000000001"),
        ("4111-1111-1111-1111", "9704000000000001"),
    ],
)
def test_a_number_is_hidden_and_restored(number, stand_in):
    nlu = Hosted()
    (query,) = behind_mask(nlu).parse(f"số của tôi là {number} nhé").queries
    assert nlu.seen == [f"số của tôi là {stand_in} nhé"]
    assert (query.entities[0].value, query.entities[0].start) == (number, 14)


@pytest.mark.parametrize("resolve", [int, float, lambda text: "+84" + text[1:]])
def test_a_value_made_from_a_stand_in_is_restored(resolve):
    (query,) = behind_mask(Hosted(resolve)).parse("gọi 0912345678 hoặc 0987654321").queries
    assert [entity.value for entity in query.entities] == ["0912345678", "0987654321"]


def test_amounts_and_dates_stay():
    nlu = Hosted()
    text = "vay 1.500.000.000 từ 01-02-2026 đến hết năm"
    behind_mask(nlu).parse(text)
    assert nlu.seen == [text]


def test_a_number_copied_from_the_context_is_hidden_too():
    nlu = Hosted()
    result = behind_mask(nlu, "spelling", "split").parse("chặn số đó lại", ["số 0912 345 678 là của ai"])
    assert "0912 345 678" in result.queries[0].text
    assert "345" not in nlu.seen[0]


def test_it_fails_closed(monkeypatch):
    nlu = Hosted()
    pipeline = behind_mask(nlu)
    monkeypatch.setattr(tachy_mask, "_PHONE", None)
    with pytest.raises(RequiredPluginError):
        pipeline.parse("gọi 0912345678")
    assert nlu.seen == []


def test_conformance():
    check_plugin(tachy_mask, ["gọi 0912345678", "thẻ 4111 1111 1111 1111"])
