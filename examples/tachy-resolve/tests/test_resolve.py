import pytest
import tachy_resolve

from tachy import Config, Intent, Pipeline, Slot, Understanding, hookimpl
from tachy.testing import check_plugin

FRIDAY = "2026-03-06T10:00:00"


class Slots:
    """An NLU that makes a slot of each run of text between two spaces in a row."""

    def __init__(self, entity):
        self.entity = entity

    @hookimpl
    def understand(self, query):
        return Understanding(Intent("ask", 1.0), [Slot(self.entity, *span) for span in query.find(r"\S+(?: \S+)*")])


def values(text, entity):
    config = Config(["Slots", "tachy_resolve"], {"tachy_resolve": {"now": FRIDAY}})
    result = Pipeline(config, plugins=[Slots(entity), tachy_resolve]).parse(text)
    assert result.errors == []
    return [entity.value for entity in result.queries[0].entities]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2tr5", 2_500_000),
        ("2tr050", 2_050_000),
        ("50k", 50_000),
        ("1,5 triệu", 1_500_000),
        ("1.250.000đ", 1_250_000),
        ("hai trăm rưỡi", 250),
        ("hai trăm rưỡi ngàn", 250_000),
        ("ba triệu rưỡi", 3_500_000),
        ("một triệu hai", 1_200_000),
        ("một triệu hai trăm", 1_200_000),
        ("một triệu hai trăm năm mươi nghìn đồng", 1_250_000),
        ("một trăm lẻ năm", 105),
        ("hai mươi mốt", 21),
        ("mười lăm", 15),
        ("hai nghìn không trăm hai mươi sáu", 2026),
        ("2 tỷ 3", 2_300_000_000),
    ],
)
def test_amounts(text, value):
    assert values(text, "amount") == [value]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7h tối mai", "2026-03-07T19:00+07:00"),
        ("7h30 sáng thứ 2", "2026-03-09T07:30+07:00"),
        ("1 giờ đêm nay", "2026-03-07T01:00+07:00"),
        ("15h 20/3", "2026-03-20T15:00+07:00"),
        ("bảy giờ rưỡi tối", "19:30"),
        ("8 giờ kém 15", "07:45"),
        ("12 giờ trưa", "12:00"),
        ("18:05", "18:05"),
        ("hôm qua", "2026-03-05"),
        ("hôm kia", "2026-03-04"),
        ("ngày kia", "2026-03-08"),
        ("thứ hai tuần sau", "2026-03-09"),
        ("Chủ nhật tuần này", "2026-03-08"),
        ("2/9", "2026-09-02"),
        ("1/1", "2027-01-01"),
        ("ngày hai mươi tháng mười một năm 2025", "2025-11-20"),
    ],
)
def test_dates_and_times(text, value):
    assert values(text, "time") == [value]


@pytest.mark.parametrize(
    ("text", "entity"),
    [("vài triệu", "amount"), ("0912345678", "amount"), ("5k 10k", "price"), ("31/2", "date"), ("25h", "time"),
     ("tuần sau", "date"), ("2 giờ nữa", "time"), ("Mai", "person"), ("123456", "account")],
)  # fmt: skip
def test_what_is_not_understood_stays_as_text(text, entity):
    assert values(text, entity) == [text]


def test_neighbouring_slots_are_read_together():
    assert values("7h  tối  mai", "time") == ["2026-03-07T19:00+07:00"] * 3


def test_conformance():
    check_plugin(tachy_resolve, ["7h tối mai"])
