import json
import unicodedata

import pytest

from tachy import Config, Pipeline, Span, TachyError, hookimpl
from tachy_spelling.learning import learn_vocabulary
from tachy_spelling.vocabulary import Vocabulary
from tachy_toolkit.labelled.datasets import Dataset

NLU = """nlu:
- intent: buy
  examples: |
    - mua [áo thun cotton](product) và [bánh pía Tân Huê Viên]{"entity": "product"}
- lookup: brand
  examples: |
    - Zenko
- regex: code
  examples: |
    - ma-[a-z]+
"""


@pytest.fixture
def fitted(write):
    def load(name, content, **settings):
        return Pipeline(Config(["spelling"], {"spelling": {"vocabulary": write(name, content), **settings}})).clean

    return load


def test_listed_words_are_protected(pipeline, fitted):
    assert (
        pipeline.clean("mua gói mik và dc")
        != fitted("words.txt", "mik\ndc\n")("mua gói mik và dc")
        == "mua gói mik và dc"
    )


def test_its_phrases_are_preferred(pipeline, fitted):
    clean = fitted("sentences.txt", "áo thun cotton cổ tròn\ncho một phần bò lá lốt\ngói Bạn Hiền Vàng\n")
    assert clean("ao thun cotom") == "áo thun cotton"
    assert clean("mua goi ban hien vang") == "mua gói bạn hiền vàng" != pipeline.clean("mua goi ban hien vang")
    assert clean("tôi muốn hủy đơn") == "tôi muốn hủy đơn"


def test_its_tone_placement_is_followed(fitted):
    assert fitted("a.txt", "xuất hoá đơn\n")("huy hoa don, khóa thẻ") == "huỷ hoá đơn, khoá thẻ"


def test_a_rasa_file_gives_words_phrases_and_patterns(fitted):
    assert (
        fitted("nlu.yml", NLU)("mua ao thun cotom cua zenco, nhap ma-khong")
        == "mua áo thun cotton của Zenko, nhập ma-khong"
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(fitted, encoding):
    content = unicodedata.normalize("NFD", "áo thun cotton\r\n\r\nmik\r\n").encode(encoding)
    assert fitted("a.txt", content)("ao thun cotom mik") == "áo thun cotton mik"


def test_the_command_line_takes_it(tachy, write):
    assert (
        tachy("clean", "--vocabulary", write("v.txt", "áo thun cotton"), stdin="ao thun cotom").out == "áo thun cotton"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "tôi".encode("cp1258"), "not UTF-8"),
        ("a.yml", "nlu: [", "not valid YAML"),
        ("a.yml", "intents: []", "not Rasa training data"),
        ("a.yml", "nlu:\n- regex: a\n  examples: |\n    - (", "a.yml:4: bad regex"),
        ("a.yml", "[" * 50_000, "nest"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_names_the_cause(fitted, name, content, message):
    with pytest.raises(TachyError, match=message):
        fitted(name, content)


def test_aliases_are_not_expanded(fitted):
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
    bomb = f"a0: &a0 [x]\n{levels}nlu:\n- &i {{intent: a, metadata: *a29, examples: [mik]}}\n" + "- *i\n" * 1000
    assert fitted("a.yml", bomb)("gói mik") == "gói mik"


def dataset(**intents):
    made = Dataset()
    for intent, examples in intents.items():
        for example in examples:
            made.add_marked("", example, intent)
    return made


@pytest.fixture
def saved(write):
    def save(vocabulary):
        return write("vocabulary.json", json.dumps(vocabulary.to_dict(), ensure_ascii=False))

    return save


SHOP = dataset(
    instalments=["mua trả góp được không", "cho hỏi trã góp thế nào", "lãi trả góp bao nhiêu", "đổi máy đuoc không"],
    order=[
        "lấy một [bánh Đi Rồi Về](product)",
        "cho một [gạo và muối](product) màu [cam](colour)",
        "mua [Zenko](brand)",
    ],
    lamp=["bật bóng hắt ở sân", "tắt bóng hắt đi", "tăng bóng hắt lên", "giảm bóng hắt xuống"],
)


def test_the_files_own_typos_are_dropped_and_its_terms_kept(spelling, saved):
    vocabulary = learn_vocabulary(SHOP)
    assert (vocabulary.words, vocabulary.pairs["trả góp"]) == (["Zenko"], 3)
    clean = spelling(vocabulary=saved(vocabulary)).clean
    assert clean("mua trã góp đuoc không") == "mua trả góp được không"
    assert clean("tang bong hat len") == "tăng bóng hắt lên"
    assert clean("cam on shop") == "cảm ơn shop"


class CutAtEverySpace:
    @hookimpl
    def split(self, message):
        return message.find(r"\S+")


class ProtectFirstWord:
    @hookimpl
    def protect(self, message):
        return [Span(0, message.text.index(" "))]


@pytest.mark.parametrize(
    "typed", ["mua gạo và muối", "mua gao va muoi", "mua gạo và muốii", unicodedata.normalize("NFD", "mua gạo và muối")]
)
def test_a_name_is_never_cut_however_it_is_typed(saved, typed):
    settings = {"spelling": {"vocabulary": saved(learn_vocabulary(SHOP))}}
    pipeline = Pipeline(Config(["spelling", "CutAtEverySpace"], settings), plugins=[CutAtEverySpace])
    assert pipeline.split(typed) == ["mua", "gạo và muối"]


def test_what_another_plugin_protects_stays_beside_a_name(saved):
    settings = {"spelling": {"vocabulary": saved(learn_vocabulary(SHOP))}}
    pipeline = Pipeline(Config(["spelling", "ProtectFirstWord"], settings), plugins=[ProtectFirstWord])
    assert pipeline.clean("lay mot banh di roi ve") == "lay một bánh đi rồi về"


def test_it_learns_what_short_forms_mean_here():
    school = dataset(
        enrol=["đăng ký môn học ở đâu", "khi nào đăng ký môn học", "hạn đăng ký môn học", "đk môn thế nào"],
        scholarship=["hb này còn ko", "xin hb"],
    )
    forms = learn_vocabulary(school, ["lịch đkmh", "bao giờ đkmh ạ", "số 0912345678 của Lan"]).short_forms
    assert (forms["đk"], forms["đkmh"]) == ("đăng ký", "đăng ký môn học")
    assert forms["ko"] == "ko"  # the bot has never seen `không`


def test_a_saved_vocabulary_is_plain_words():
    vocabulary = learn_vocabulary(SHOP, ["gọi Trần Lan số 0912345678"], terms=["máy lọc nước"])
    text = json.dumps(vocabulary.to_dict(), ensure_ascii=False)
    assert Vocabulary.from_dict(json.loads(text)) == vocabulary
    assert "máy lọc nước" in vocabulary.names
    assert "0912" not in text
    assert "lan" not in text.lower()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"tachy_vocabulary": 2}', "upgrade tachy"),
        ('{"tachy_vocabulary": 1, "names": 3}', "damaged"),
        ('{"tachy_vocabulary": 1, "pairs": {"a": 1}}', "two words"),
        ('{"tachy_vocabulary": 1, "patterns": ["("]}', "bad regex"),
        ('{"tachy_vocabulary": 1, "na', "not valid JSON"),
    ],
)
def test_a_damaged_saved_vocabulary_names_the_cause(fitted, content, message):
    with pytest.raises(TachyError, match=message):
        fitted("vocabulary.json", content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,intent\nmua áo thun cotton,buy\n"),
        ("a.csv", "cotton\nZenko\n"),
        ("a.jsonl", '{"text": "mua áo thun cotton", "intent": "buy"}\n'),
        ("a.yml", "nlu:\n- lookup: cloth\n  examples: |\n    - cotton\n"),
    ],
)
def test_it_is_read_from_any_labelled_file_or_list(fitted, name, content):
    assert fitted(name, content)("ao thun cotom") == "áo thun cotton"


def test_a_pattern_that_backtracks_freezes_nothing(fitted):
    clean = fitted("a.yml", "nlu:\n- regex: name\n  examples: |\n    - ^(\\w+\\s?)+$\n")
    assert clean("toi muon mua " + "a" * 60 + " !").startswith("tôi muốn mua")
