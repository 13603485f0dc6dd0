import pytest

from tachy import Config, Pipeline


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("mở cửa cuốn rồi bật máy bơm", "mở cửa cuốn|bật máy bơm"),
        ("Cho tôi xem hóa đơn. Cửa hàng mấy giờ đóng cửa?", "Cho tôi xem hóa đơn|Cửa hàng mấy giờ đóng cửa?"),
        ("mấy giờ mở cửa có chỗ gửi xe không", "mấy giờ mở cửa|có chỗ gửi xe không"),
        ("tìm đơn AB1234 rồi hủy nó giúp tôi", "tìm đơn AB1234|hủy đơn AB1234 giúp tôi"),
        ("gọi cho chị Nga rồi nhắn chị ấy là tôi đến trễ", "gọi cho chị Nga|nhắn chị Nga là tôi đến trễ"),
        ("quạt Senko còn hàng không, giá bao nhiêu", "quạt Senko còn hàng không|quạt Senko giá bao nhiêu"),
        ("quạt Senko còn hàng không?giá bao nhiêu", "quạt Senko còn hàng không?|quạt Senko giá bao nhiêu"),
        ("mai Hà Nội có mưa không, có lạnh không", "mai Hà Nội có mưa không|mai Hà Nội có lạnh không"),
        ("vé đi Huế bao nhiêu, còn Vinh thì sao", "vé đi Huế bao nhiêu|vé đi Vinh bao nhiêu"),
        ("khóa rồi cấp lại thẻ visa", "khóa thẻ visa|cấp lại thẻ visa"),
        ("bat den bep r tat quat dj", "bật đèn bếp|tắt quạt đi"),
    ],
)
def test_requests_are_cut_and_completed(pipeline, text, queries):
    assert pipeline.split(text) == queries.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "thêm cam và táo vào giỏ",
        "tìm sách Chiến tranh và hòa bình",
        "tôi bị mất ví nên muốn khóa thẻ",
        "nếu mai trời mưa thì nhắc tôi mang ô",
        "đặt bàn lúc 6 giờ, à không 7 giờ",
        "Chào shop, cho mình hỏi giờ mở cửa ạ. Cảm ơn!",
        "sao nó không chạy vậy",
        "anh muốn em gửi lại hóa đơn cho anh",
    ],
)
def test_one_request_comes_out_as_it_went_in(pipeline, text):
    assert pipeline.split(text) == [text]


def test_context_is_used_only_where_it_is_needed(pipeline):
    context = ["xin chào", "tim khach san o Quy Nhon"]
    (query,) = pipeline.parse("ở đó có mưa không", context).queries
    assert (query.text, query.recovered[0][:4]) == ("ở Quy Nhơn có mưa không", ("Quy Nhơn", None, None, 1))
    assert [(entity.value, entity.start, entity.inferred) for entity in query.entities][:1] == [
        ("Quy Nhơn", None, True)
    ]
    assert pipeline.split("đặt báo thức lúc 6 giờ", context) == ["đặt báo thức lúc 6 giờ"]


def test_a_payload_is_never_cut_or_completed(pipeline):
    assert pipeline.split(text := "/hủy rồi xem thời tiết ở đó", ["tìm vé đi Huế"]) == [text]


def test_past_eight_queries_the_rest_stays_in_the_last(pipeline):
    requests = [
        "bật đèn",
        "tắt quạt",
        "mở nhạc",
        "đóng rèm",
        "khóa cửa",
        "tưới cây",
        "gọi mẹ",
        "đọc báo",
        "pha trà",
        "đặt xe",
    ]
    queries = pipeline.parse(" rồi ".join(requests)).queries
    assert [query.text for query in queries] == [*requests[:7], "đọc báo rồi pha trà rồi đặt xe"]
    assert queries[-1].confidence < 0.5 < queries[0].confidence


def test_recovery_can_be_turned_off_and_pointers_then_stay():
    plain = Pipeline(Config(["split"], {"split": {"recover": False}}))
    text = "tìm vé đi Huế, xem thời tiết ở đó rồi đặt báo thức"
    assert plain.split(text) == ["tìm vé đi Huế", "xem thời tiết ở đó", "đặt báo thức"]


DOUBTFUL = [
    "mở cửa cuốn rồi bật máy bơm",
    "mấy giờ rồi mai có mưa không",
    "em mới chuyển tới, đăng ký gửi xe ở đâu ạ phí bao nhiêu",
    "quạt này ồn không chạy êm không",
    "khóa rồi cấp lại thẻ visa",
    "đơn đâu rồi sao lâu vậy kiểm tra giúp mình",
]


def test_min_confidence_is_what_every_query_of_a_changed_message_needs():
    changed_at = {}
    for least in (0.2, 0.5, 0.8, 0.9, 0.91, 0.99, 1):
        pipeline = Pipeline(Config(["split"], {"split": {"min_confidence": least}}))
        changed = [result for result in pipeline.pipe(DOUBTFUL) if result.queries[0].text != result.text]
        assert all(query.confidence >= least for result in changed for query in result.queries)
        changed_at[least] = {result.text: min(query.confidence for query in result.queries) for result in changed}
    for least, changed in changed_at.items():
        assert set(changed) == {text for text, confidence in changed_at[0.2].items() if confidence >= least}
    assert changed_at[0.5] != changed_at[1] == {}
