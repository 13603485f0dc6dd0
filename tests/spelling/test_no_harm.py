"""Spelling never says what the customer did not."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy_models.language import NEGATIONS
from tachy_models.words import unaccent
from tachy_spelling import normalize, passwords, protect
from tachy_spelling.language import table

ONCE_WRONG = [
    ("hi em", "hi em"),
    ("bot ơi", "bot ơi"),
    ("Huy", "Huy"),
    ("Khoa", "Khoa"),
    ("toi muon tra tu tu", "tôi muốn trả từ từ"),
    ("b ơi m chưa nhận dc hàng", "bạn ơi mình chưa nhận được hàng"),
    ("cho 2 ly tra sua it da", "cho 2 ly trà sữa ít đá"),
    ("chuyen hai tram tu cho Lan", "chuyển hai trăm tư cho Lan"),
    ("ck 2 cu cho Nam", "chuyển khoản 2 củ cho Nam"),
    ("cam mo cua", "cấm mở cửa"),
    ("dung roi huy don di", "đúng rồi hủy đơn đi"),
    ("uong nua vien", "uống nửa viên"),
    ("mật khẩu của tôi là thanh2", "mật khẩu của tôi là thanh2"),
    ("vao shopee.co/ao-thun", "vào shopee.co/ao-thun"),
    ("mua no-spa", "mua no-spa"),
    ("no, do not do it", "no, do not do it"),
    ("SĐT: 0912345678", "SĐT: 0912345678"),
    ("đm shop", "đm shop"),
    ("gửi về bắc kạn được không", "gửi về bắc kạn được không"),
    ("ship ve dak lak bao nhieu tien", "ship về dak lak bao nhiêu tiền"),
    ("c? giao h?ng kh?ng em", "c? giao h?ng kh?ng em"),
    ("kh&ocirc;ng c&ograve;n h&agrave;ng", "không còn hàng"),
    ("tÃ´i muá»‘n há»§y", "tôi muốn hủy"),
    ("tôi ðã nhận ðýợc hàng", "tôi đã nhận được hàng"),
    ("tôi khoong biết", "tôi không biết"),
    ("hàng này xijn lắm", "hàng này xịn lắm"),
    ("máy cài ưindows 11 được không", "máy cài windows 11 được không"),
    ("đăng nhập bằng gôgle bị lỗi", "đăng nhập bằng google bị lỗi"),
    ("gửi cho anh Nguyêñ Tuâń", "gửi cho anh Nguyễn Tuấn"),
    ("bản 16gbhiện có không", "bản 16gb hiện có không"),
]


@pytest.mark.parametrize(("typed", "meant"), ONCE_WRONG)
def test_one_case_of_each_kind(clean, typed, meant):
    assert clean(typed) == meant


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("pass wifi nha minh la khongcodau phai khong", "khongcodau"),
        ("mật khẩu mới là em yeu anh nhé", "em yeu anh"),
        ("mật khẩu wifi là hoa hong do", "hoa hong do"),
        ("mk: tooi yeeu em", "tooi yeeu em"),
        ("ten dang nhap: tuanj, sao khong vao duoc", "tuanj"),
        ("nhập mã tet thì báo hết hạn", "mã tet"),
        ("ma giam gia chaoban con dung duoc khong", "chaoban"),
        ('password la "xin chao ban" ma van sai', '"xin chao ban"'),
        ("toi ten la tran thi thu ha, muon dat lich", "tran thi thu ha"),
        ("người nhận: dung, số cũ nhé", "dung"),
        ("nguoi nhan le van tam o quan 3", "le van tam"),
        ("xem tren tiki.vn/dien-thoai thay re hon", "tiki.vn/dien-thoai"),
        ("toi gui file hoa_don.pdf va anh.jpg roi", "anh.jpg"),
        ("loi o C:\\Users\\lan\\tai-lieu do ban", "C:\\Users\\lan\\tai-lieu"),
        ("mo thu muc /home/lan/anh giup toi", "/home/lan/anh"),
        ("cho mot lon co-ca va goi bim bim", "co-ca"),
        ("em o toa b tang 5", " b "),
        ("tiêm viêm gan b hết bao nhiêu", "gan b "),
        ("em đang F.A nên đặt một vé thôi", "F.A"),
        ("học t.a giao tiếp ở đâu", "t.a"),
        ("TOI CAN DOI SDT", "SDT"),
        ("cho hoi STK cua shop", "STK"),
        ("đặt lịch hair cut chiều nay", "hair cut"),
        ("can you do it to me", "can you do it to me"),
        ("còn thuốc panadol với tiffy không", "panadol với tiffy"),
        ("hết 3 củ lận hả em", "3 củ lận"),
        ("mai tui ra ngoải lấy, chừ bận rồi", "tui ra ngoải lấy, chừ"),
        ("vcl giao cham the", "vcl"),
        ("làm ăn như đ*o vậy", "đ*o"),
        ("t\ufffdi mu\ufffdn \ufffd\ufffdi h\ufffdng", "t\ufffdi mu\ufffdn \ufffd\ufffdi h\ufffdng"),
        ("giao cho m?nh hai h?p", "giao cho m?nh hai h?p"),
        ("toi muon doi h?ng", "h?ng"),
        ("anh huy", "anh huy"),
        ("Dung ạ", "Dung ạ"),
        ("thuy", "thuy"),
    ],
)
def test_what_must_stay_as_typed(clean, typed, kept):
    assert kept in clean(typed)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("mat khau la gi vay", "mật khẩu là gì vậy"),
        ("mật khẩu ko đúng", "mật khẩu không đúng"),
        ("giao hôm nay được k?mình cần gấp", "giao hôm nay được không?mình cần gấp"),
        ("giao hôm nay được k? mình cần gấp", "giao hôm nay được không? mình cần gấp"),
        ("nguoi nhan khong nghe may", "người nhận không nghe máy"),
        ("khu nhà e bị mất điện", "khu nhà em bị mất điện"),
        ("TOI KO NHAN DUOC HANG", "TÔI KHÔNG NHẬN ĐƯỢC HÀNG"),
        ("huy don", "hủy đơn"),
        ("khong", "không"),
    ],
)
def test_what_only_looks_like_that_is_corrected(clean, typed, meant):
    assert clean(typed) == meant


def test_a_word_that_may_or_may_not_be_a_negation_stays(clean):
    assert clean("dung") == "dung"
    for text in ["đừng gửi nữa", "đừng dùng thẻ đó", "chưa cần đâu", "đừng hủy vội", "đừng mở ra"]:
        first = clean(unaccent(text)).split()[0]
        assert first in NEGATIONS or first.isascii(), text


@pytest.mark.parametrize(
    "text", ["may oi", "toi muon tu tu", "t k biet", "m lam j the", "cu tu tu", "tra tien cho may"]
)
def test_nothing_offensive_is_guessed(clean, text):
    offences = table("harms")["offences"]
    never = table("harms")["never_guessed"]
    cleaned = f" {clean(text)} "
    phrases = [*offences["words"].split(), *offences["pairs"], *never["pronouns"].split(), *never["pairs"]]
    assert [phrase for phrase in phrases if f" {phrase} " in cleaned] == []


def test_a_grave_word_with_no_everyday_twin_is_still_restored(clean):
    assert clean("toi bi lua dao mat tien") == "tôi bị lừa đảo mất tiền"


def test_the_social_register_has_the_other_senses(clean, spelling):
    text = "t nói m rồi mà m có nghe t đâu"
    assert spelling(register="social").clean(text) == "tao nói mày rồi mà mày có nghe tao đâu"
    assert not {"mày", "tao"} & set(clean(text).split())
    assert clean("em muốn đk học lại") == "em muốn đăng ký học lại"


@pytest.mark.parametrize("least", [0.5, 0.9])
def test_only_harmless_marks_are_added_below_min_confidence(spelling, noisy_rows, least):
    harms = table("harms")
    grave = NEGATIONS.union(*(group.get("words", "").split() for group in harms.values()))
    results = spelling(min_confidence=least).pipe(typed for typed, _ in noisy_rows)
    unsure = [fix for result in results for fix in result.corrections if fix.confidence < least]
    assert unsure
    assert {fix.kind for fix in unsure} == {"diacritics"}
    assert not grave & {fix.replacement.lower() for fix in unsure}


@pytest.mark.parametrize(
    "text", ["Ngân hàng trừ tiền hai lần", "là gì thế, Đà Nẵng à", "ĐÃ NHẬN ĐƯỢC HÀNG", "hỏi giờ mở cửa – cảm ơn 😀"]
)
def test_mojibake_is_repaired_however_it_was_tidied(clean, text):
    import ftfy  # noqa: F401 (it registers the codec)

    garbled = text.encode().decode("sloppy-windows-1252")
    assert clean(garbled) == text
    assert clean(text.encode().decode("latin-1")) == text
    assert clean(garbled.replace("\xa0", " ")) == text
    assert clean(text.encode().decode("windows-1252", "ignore")) == text
    assert clean(text) == text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("m&agrave;u tr&#7855;ng &amp; &#x111;en", "màu trắng & đen"),
        ("kh&amp;ocirc;ng c&amp;oacute;", "không có"),
        ("xem https://a.vn/?x=1&amp;y=2", "xem https://a.vn/?x=1&amp;y=2"),
        ("Tôi chýa nhâòn ðýõòc hàng", "Tôi chưa nhận được hàng"),
        ("ðại lý ðã mở cửa", "đại lý đã mở cửa"),
        ("vay100trieu trong 3năm", "vay 100 triệu trong 3 năm"),
        ("máy 64 gbgiá bao nhiêu", "máy 64 gb giá bao nhiêu"),
        ("hẹn ngày20 nhé", "hẹn ngày 20 nhé"),
        ("iphone13 bản 128gb giá 2tr5", "iphone13 bản 128gb giá 2tr5"),
        ("tôi muốn tha thanh toán", "tôi muốn tha thanh toán"),
        ("tôi không nhận đượcược hàng", "tôi không nhận được hàng"),
        ("tôi muốn ngh nghe nhạc", "tôi muốn nghe nhạc"),
        ("đây là đơn của của tôi", "đây là đơn của tôi"),
        ("em là sviên năm cuối", "em là sinh viên năm cuối"),
        ("quán café ở San José", "quán café ở San José"),
    ],
)
def test_repairs(clean, typed, meant):
    assert clean(typed) == meant


def test_a_password_is_not_repaired_either(clean):
    for text in [
        "mật khẩu là a&amp;b12",
        "mật khẩu: 12tháng3",
        unicodedata.normalize("NFD", "mật khẩu là ") + "ddoongf",
    ]:
        assert clean(text).endswith(text.split()[-1])


PIECES = (
    "a|Đư|ạ|×|1|_| | |.|. |,|@|'|-|/|\\|:|;|\n|\u0301|你|www.|com|size|m|k|http://|v|D|mã|Pass|gb|năm|&|ý|ð|Ã|`|<|>"
)
TEXTS = st.lists(st.sampled_from(PIECES.split("|")), max_size=10).map("".join)


@given(TEXTS)
def test_the_cheap_tests_skip_nothing(text):
    assert protect._MAY_HOLD_ADDRESS.search(text) or not protect._ADDRESS.search(text)
    assert not protect.is_plain_prose(text) or not (protect._CODE.search(text) or protect._ADDRESS.search(text))
    assert passwords.may_hold_cue(text) or not passwords._CUE.search(text)
    assert normalize._MAY_NEED_REPAIR.search(text) or not normalize._ODD_LETTER.search(text)


@given(TEXTS)
def test_no_text_makes_spelling_fail(pipeline, text):
    assert not pipeline.parse(text, until="correct").errors
