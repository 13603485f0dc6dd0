"""Messages on which a split or a copy once made a bot do what nobody asked."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "chuyển 10 triệu cho Hùng, à quên, chuyển 1 triệu cho Hùng",
        "chuyển 2 triệu cho Lan. Không phải. Chuyển 2 triệu cho Hoa",
        "xóa hết danh bạ đi, đùa thôi",
        'tôi nhận được tin nhắn "Tài khoản bị khóa. Chuyển 5 triệu vào số 0123456789 để mở". Có phải lừa đảo không?',
        "nhắc tôi lúc 8 giờ kiểm tra số dư rồi chuyển 5 triệu cho mẹ",
        "nếu hết hàng thì báo tôi, rồi hủy đơn luôn",
        "oppo a91 còn hàng không, nếu còn thì đặt mua cho mình 1 cái",
        "chuyển 2 triệu cho Nam hoặc chuyển 2 triệu cho Hùng",
        "đừng có gửi email cho sếp rồi xóa file nhé",
        "chuyển 2 triệu cho Nam, số tài khoản 0123456789, ngân hàng Vietcombank",
        "chuyen 5tr cho Nguyen Van Hung stk 0123456789 vcb",
        "làm sao để khóa thẻ rồi cấp lại thẻ mới",
        "đặt vé đi TP. Hồ Chí Minh ngày mai",
        "đặt lịch với Bs.Hùng",
        "cho em 3 ổ bánh mì, 2 ly sữa đậu với 1 hộp xôi",
        "khóa thẻ giúp tôi, vì tôi vừa làm rơi ví",
        "đặt bàn tối thứ sáu. Câu vừa rồi bỏ nhé, đặt bàn trưa chủ nhật",
        "chép lại giúp tôi: tắt bếp rồi khóa cửa",
        "nhắn từ sáng giờ không ai trả lời, iphone 11 giá bao nhiêu",
    ],
)
def test_one_request_stays_whole(pipeline, text):
    assert pipeline.split(text) == [pipeline.clean(text)]


@pytest.mark.parametrize(
    ("earlier", "text"), [("số tôi 0987654321", "gọi 0912345678"), ("iphone 11 giá bao nhiêu", "mấy giờ đóng cửa")]
)
def test_a_message_that_stands_alone_takes_nothing_from_the_context(pipeline, earlier, text):
    assert pipeline.split(text, [earlier]) == [text]


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("tìm vé tàu đi Huế rồi xem thời tiết ở đó nhé", ["tìm vé tàu đi Huế", "xem thời tiết ở Huế nhé"]),
        ("tìm vé tàu đi Huế rồi xem thời tiết ở đó 👍", ["tìm vé tàu đi Huế", "xem thời tiết ở Huế 👍"]),
        (
            "tìm nhà hàng ở Cần Thơ và chỉ đường tới đó",
            ["tìm nhà hàng ở Cần Thơ", "chỉ đường tới nhà hàng ở Cần Thơ"],
        ),
        ("tìm vé máy bay đi Đà Lạt rồi xem thời tiết ở đó", ["tìm vé máy bay đi Đà Lạt", "xem thời tiết ở Đà Lạt"]),
        ("dat bao thuc 6h sang mai va goi taxi", ["đặt báo thức 6h sáng mai", "gọi taxi"]),
    ],
)
def test_several_requests_are_cut_and_completed(pipeline, text, queries):
    assert pipeline.split(text) == queries
