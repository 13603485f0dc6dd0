import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy_spelling.keystrokes import METHODS, decode
from tachy_spelling.syllables import Syllable
from tachy_spelling.typist import keystrokes

FIXES = [
    ("telex", "em không mở dduwowcj ứng dụng", "em không mở được ứng dụng"),
    ("telex", "cho tooi hoir gias phòng", "cho tôi hỏi giá phòng"),
    ("vni", "máy kho6ng lên nguồn", "máy không lên nguồn"),
    ("keyboard", "tôi muốn đổi mật khẩy", "tôi muốn đổi mật khẩu"),
    ("keyboard", "kiểm tra tài kohản giúp tôi", "kiểm tra tài khoản giúp tôi"),
    ("keyboard", "giao hàng trogn ngày", "giao hàng trong ngày"),
    ("stretched", "tôi muốn tthanh toán hóa đơn", "tôi muốn thanh toán hóa đơn"),
    ("spacing", "cảmơn bạn nhiều", "cảm ơn bạn nhiều"),
    ("spacing", "tôi kh ông nhận được hàng", "tôi không nhận được hàng"),
    ("spacing", "gửi cho Lan vàHuy", "gửi cho Lan và Huy"),
    ("tone", "thanh tóan tiền nứơc qúa hạn", "thanh toán tiền nước quá hạn"),
    ("tone", "cho tôi hỏi chổ đậu xe", "cho tôi hỏi chỗ đậu xe"),
    ("tone", "hướng dẩn sữ dụng máy giặt", "hướng dẫn sử dụng máy giặt"),
    ("spelling", "tôi muốn xử dụng dịch vụ này", "tôi muốn sử dụng dịch vụ này"),
    ("spelling", "tôi muốn truyển tiền cho mẹ", "tôi muốn chuyển tiền cho mẹ"),
    ("spelling", "hôm nay tôi đi nàm muộn", "hôm nay tôi đi làm muộn"),
    ("spelling", "tôi không nge rõ", "tôi không nghe rõ"),
    ("spelling", "gói này có gì đặt biệt", "gói này có gì đặc biệt"),
    ("diacritics", "Toi muon dat phong o Da Nang", "Tôi muốn đặt phòng ở Đà Nẵng"),
    ("diacritics", "cho mình hoi gio mở cua", "cho mình hỏi giờ mở cửa"),
    ("diacritics", "TOI MUON HUY DON", "TÔI MUỐN HỦY ĐƠN"),
    ("teencode", "áo này giá bn", "áo này giá bao nhiêu"),
    ("teencode", "cảm ơn bn nhiều nha", "cảm ơn bạn nhiều nha"),
    ("teencode", "giảm 50k được k", "giảm 50k được không"),
    ("teencode", "em đã ck tiền cọc rồi", "em đã chuyển khoản tiền cọc rồi"),
    ("stretched", "áo đẹppp quáaaa", "áo đẹp quá"),
    ("unicode", "vé đi Ðà Lạt", "vé đi Đà Lạt"),
    ("unicode", unicodedata.normalize("NFD", "tôi muốn đặt vé"), "tôi muốn đặt vé"),
]


@pytest.mark.parametrize(("kind", "typed", "meant"), FIXES)
def test_each_kind_is_corrected_and_named(pipeline, kind, typed, meant):
    result = pipeline.parse(typed, until="correct")
    assert result.corrected == meant
    assert kind in {fix.kind for fix in result.corrections}
    assert pipeline.clean(meant) == meant


@pytest.mark.parametrize("kind", sorted({kind for kind, _, _ in FIXES}))
def test_each_kind_can_be_turned_off(spelling, kind):
    results = spelling(disable=[kind]).pipe([typed for _, typed, _ in FIXES], until="correct")
    kinds = {fix.kind for result in results for fix in result.corrections}
    assert kind not in kinds
    assert len(kinds) >= 8


@pytest.mark.parametrize(
    "text",
    [
        "xem https://shop.vn/ao-thun?ma=ko và gửi về an.nguyen@gmail.com cho @toi_la_ai",
        "gọi 0912 345 678, đơn DH8823a, xe 59-X2 123.45, lúc 7h30",
        "lấy size m, 2 kg, 50 k, 1tr5, 220 v 😀 :v",
        '/dat_hang{"ten": "ao thun", "so": "ko"}',
        "Can you tell me the time in London, so I can go on?",
        "mình cần book phòng có view biển và check in sớm",
        "ốp lưng iPhone, sạc Anker, giày Biti's, ví MoMo",
        "người nhận là anh Nguyen Van Hung",
        "chuyển cho chị Thuy Duong giúp em",
        "gửi về Ea H'leo, Đắk Lắk",
        "vé xe đi Phnom Penh",
        "một tuýp kem và cái xe goòng",
        "tui hổng biết mần răng, chỉ giùm tui nghen",
        "hoà bình, hòa bình, kĩ thuật, kỹ thuật",
        "  Xin   chào ,bạn !!\tỔn  chứ ",
        "Lý Tự Thành (李自成), góc α, chữ я và chữ の",
        "chả lụa này không cay",
        "cho mình hỏi về qt",
    ],
)
def test_correct_text_is_left_exactly_as_typed(pipeline, text):
    assert pipeline.clean(text) == text


def test_an_unaccented_name_is_not_guessed_at(pipeline):
    assert pipeline.clean("chuyen tien cho anh Tran Van Dung") == "chuyển tiền cho anh Tran Van Dung"


@pytest.mark.parametrize(
    ("typed", "negations"),
    [
        ("khong giao nua", 1),
        ("ko phai, toi chua nhan duoc", 2),
        ("không gian quán đẹp", 1),
        ("canh chua cá lóc", 0),
        ("đừng xe lại", 1),
    ],
)
def test_negations_are_neither_lost_nor_added(pipeline, typed, negations):
    words = pipeline.clean(typed).replace(",", "").split()
    assert sum(word in ("không", "chưa", "đừng", "chẳng") for word in words) == negations


def test_one_setting_trades_recall_for_caution(pipeline, spelling):
    texts = [typed for _, typed, _ in FIXES]
    bold, careful = (
        [fix for result in one.pipe(texts, until="correct") for fix in result.corrections]
        for one in (pipeline, spelling(min_confidence=0.9995))
    )
    assert set(careful) < set(bold)


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"tone_style": "hoa\u0300", "i_style": "kĩ"}, "hoá đơn, thuỷ tinh, kĩ sư Mỹ"),
        ({"tone_style": "hòa", "i_style": "kỹ"}, "hóa đơn, thủy tinh, kỹ sư Mỹ"),
    ],
)
def test_a_setting_picks_one_style(spelling, settings, text):
    styled = spelling(**settings)
    assert styled.clean("hóa đơn, thuỷ tinh, kĩ sư Mỹ") == styled.clean("hoá đơn, thủy tinh, kỹ sư Mỹ") == text


@given(
    st.sampled_from(
        ["được", "người", "không", "Việt", "quốc", "thuở", "hoặc", "giữa", "ướt", "đâu", "nghiêng", "khuỷu"]
    ),
    st.sampled_from(METHODS),
    st.randoms(use_true_random=False),
)
def test_keystrokes_decode_to_their_syllable(word, method, rng):
    syllable = Syllable.parse(word)
    decoded = decode(Syllable.parse(keystrokes(syllable, method, rng)), method)
    assert decoded in (syllable, Syllable(syllable.letters.replace("uơ", "ươ"), syllable.tone))


@given(st.text("adeouwsfjqng0123456789ươ", max_size=12), st.sampled_from(METHODS))
def test_decoding_any_keys_never_adds_letters(keys, method):
    assert len(decode(Syllable.parse(keys), method).letters) <= len(keys)
