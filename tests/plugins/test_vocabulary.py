import unicodedata

import pytest

from tachy import Config, Pipeline, TachyError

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
