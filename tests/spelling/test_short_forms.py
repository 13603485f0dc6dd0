import pytest

from tachy import Pipeline, TachyError


def test_your_own_beat_ours(spelling, clean):
    own = spelling(short_forms={"đk": "điều kiện", "hp": "hộp", "sp": "sp"}).clean
    assert own("em muốn đk lấy 2 cái hp của sp này") == "em muốn điều kiện lấy 2 cái hộp của sp này"
    assert clean("sp này còn không") == "sản phẩm này còn không"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Đkmh ở đâu", "Đăng ký môn học ở đâu"),
        ("lịch ĐKMH", "lịch đăng ký môn học"),
        ("hen t7 nhe", "hẹn thứ bảy nhé"),
        ("a/c cho hỏi", "anh chị cho hỏi"),
        ("em k b nữa", "em không biết nữa"),
        ("tải app vcb", "tải app Vietcombank"),
        ("xem vcb.com/t7 nhé", "xem vcb.com/t7 nhé"),
        ("mật khẩu là đkmh", "mật khẩu là đkmh"),
    ],
)
def test_a_form_may_have_capitals_digits_or_several_words(spelling, typed, meant):
    forms = {"đkmh": "đăng ký môn học", "t7": "thứ bảy", "a/c": "anh chị", "k b": "không biết", "VCB": "Vietcombank"}
    assert spelling(short_forms=forms).clean(typed) == meant


def test_they_are_a_table_in_the_configuration(write):
    path = write("tachy.toml", 'plugins = ["spelling"]\n[spelling.short_forms]\n"đk" = "đăng ký"\n')
    (fix,) = Pipeline.load(path).parse("phí đk").corrections
    assert (fix.original, fix.replacement, fix.kind) == ("đk", "đăng ký", "teencode")


@pytest.mark.parametrize(("forms", "message"), [({"đk": " "}, "empty"), ({"": "a"}, "no letter"), ({"đk": 1}, "str")])
def test_a_bad_entry_is_named(spelling, forms, message):
    with pytest.raises(TachyError, match=message):
        spelling(short_forms=forms)
