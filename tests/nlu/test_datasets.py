import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy import Slot
from tachy_toolkit.files import FileError, Layout
from tachy_toolkit.files.rasa import parse_markup
from tachy_toolkit.labelled.datasets import UnlabelledError, read_dataset

EXAMPLE = ("đi Đà Nẵng", "go", [Slot("city", 3, 10)])


@pytest.mark.parametrize(
    "files",
    [
        {"a.yml": "nlu:\n- intent: go\n  examples: |\n    - đi [Đà Nẵng](city)\n", "domain.yml": "intents: [go]"},
        {
            "a.jsonl": '\ufeff{"text": "đi Đà Nẵng", "intent": "go", '
            '"entities": [{"entity": "city", "start": 3, "end": 10}]}\r\n\n'
        },
        {"a.csv": "Dữ liệu\r\nNhãn;Câu\r\ngo ;đi [Đà Nẵng](city)\r\n;\r\n"},
        {"train/seq.in": "đi Đà_Nẵng\n", "train/seq.out": "O B-city\n", "train/label": "go\n", "dev/label": "x"},
        {"seq.in": "đi Đà Nẵng", "seq.out": "O B-city I-city", "label": "go"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_every_format_gives_the_same_example(write, tmp_path, files):
    for name, content in files.items():
        write(name, content)
    assert read_dataset(tmp_path, Layout()).examples == [EXAMPLE]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Intent", "Text"], ["go", "đi [Đà Nẵng](city)"], [], [7, "bảy"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_dataset(tmp_path / "a.xlsx", Layout()).examples == [EXAMPLE, ("bảy", "7", [])]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.yml", 'nlu:\n- intent: a\n  examples: |\n    - x\n    - [x]{"role": "r"}\n', "a.yml:5: the annotation"),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    - x\n    y\n", "a.yml:5: an example must start"),
        ("a.jsonl", '{"text": "x", "intent": "a"}\n{"text": "x"}', "a.jsonl:2: .*intent"),
        (
            "a.jsonl",
            '{"text": "x", "intent": "a"}\n'
            '{"text": "x", "intent": "a", "entities": [{"entity": "e", "start": 0, "end": 5}]}',
            ":2: entity",
        ),
        ("a.md", "## intent:a\n- x\n## story:b\n- y", "a.md:3: a section must be"),
        ("a.md", "## intent:a\n- x\n## lookup:b\nb.txt", "a.md:4: the lookup's file"),
        ("a.csv", "text,intent\nx,greet\ny,Greet\n", "a.csv:3: its intent 'Greet' is spelled 'greet'"),
        ("a.csv", 'text,intent\n"x\nx",a\ny,\n', "a.csv:4: it has no intent"),
    ],
)
def test_bad_rows_are_named_by_file_and_line(write, name, content, problem):
    with pytest.raises(FileError, match=problem):
        read_dataset(write(name, content), Layout())
    assert len(read_dataset(write(name, content), Layout(), skip_bad=True).examples) == 1


@given(st.lists(st.sampled_from([*"[](){}:, à", '"entity"', '{"entity": "e"}', "[a]", "(b)"])).map("".join))
def test_any_markup_parses_to_slots_that_fit_or_is_refused(example):
    try:
        text, slots = parse_markup(example)
    except ValueError:
        return
    assert all(f"[{text[slot.start : slot.end]}]" in example for slot in slots)


NLU_YAML = """\
nlu:
- intent: go
  examples: |
    - đi [hn](city:Hà Nội)
    - [hai]{"entity": "count", "role": "adult", "group": 1} vé
- synonym: Hà Nội
  examples: |
    - thủ đô
- regex: code
  examples: |
    - VN\\d+
- lookup: city
  examples: |
    - Huế
"""
NLU_MARKDOWN = """\
<!-- ## intent:old
- bỏ -->
## intent:go
- đi [hn](city:Hà Nội) <!-- short -->
*[hai]{"entity": "count", "role": "adult", "group": 1} vé

## synonym: Hà Nội
+ thủ đô
##regex:code
- VN\\d+
## lookup:city
data/cities.txt
"""
NLU_JSON = {
    "common_examples": [
        {"text": "đi hn", "intent": "go", "entities": [{"entity": "city", "start": 3, "end": 5, "value": "Hà Nội"}]},
        {
            "text": "hai vé",
            "intent": "go",
            "entities": [{"entity": "count", "start": 0, "end": 3, "role": "adult", "group": 1}],
        },
    ],
    "entity_synonyms": [{"value": "Hà Nội", "synonyms": ["thủ đô"]}],
    "regex_features": [{"name": "code", "pattern": "VN\\d+"}],
    "lookup_tables": [{"name": "city", "elements": "data\\cities.txt"}],
}
RASA_FORMS = {"nlu.yml": NLU_YAML, "nlu.md": NLU_MARKDOWN, "nlu.json": json.dumps({"rasa_nlu_data": NLU_JSON})}
OTHER_EXAMPLES = "nlu:\n- intent: other\n  examples: |\n    - khác\n"
PROJECT = {
    "domain.yml": "intents: [go]",
    "endpoints.yml": "nlu:\n  url: http://localhost:5005",
    "deploy.yml": "{{ a template }}: [",
    "README.md": "```\n## intent:other\n- khác\n```",
    "data/stories.md": "## path\n* go\n  - utter_go",
    "data/rules.yml": "rules: []",
    "data/products.csv": "sku,price\n1,2",
    "data/notes.md": "ghi chú".encode("cp1258"),
    "data/cities.txt": "Huế\r\n\r\n",
    "tests/test_nlu.yml": OTHER_EXAMPLES,
    "models/nlu.yml": OTHER_EXAMPLES,
    ".rasa/cache/nlu.yml": OTHER_EXAMPLES,
    "env/pyvenv.cfg": "",
    "env/lib/rasa/nlu.yml": OTHER_EXAMPLES,
}


@pytest.mark.parametrize("name", RASA_FORMS)
@pytest.mark.parametrize(("home", "given"), [("data", "."), ("data", "data"), ("data", "data/{}"), ("nlu", ".")])
def test_rasa_data_reads_alike_in_every_form_and_from_a_whole_project(write, tmp_path, name, home, given):
    for path, content in {**PROJECT, f"{home}/{name}": RASA_FORMS[name]}.items():
        write(path, content)
    dataset = read_dataset(tmp_path / given.format(name))
    assert dataset.examples == [
        ("đi hn", "go", [Slot("city", 3, 5, "Hà Nội")]),
        ("hai vé", "go", [Slot("count", 0, 3, None, "adult", "1")]),
    ]
    assert dataset.synonyms == {"thủ đô": "Hà Nội"}
    assert dataset.regexes == [("code", "VN\\d+")]
    assert dataset.lookups == {"city": ["Huế"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "áo thun"), ("a.md", "# áo thun"), ("a.csv", "text\náo thun"), ("a.jsonl", '{"text": "áo thun"}')],
)
def test_a_file_without_intents_has_its_own_error(write, name, content):
    with pytest.raises(UnlabelledError):
        read_dataset(write(name, content))


def test_lookups_alone_will_do_for_a_vocabulary(write):
    path = write("nlu.md", "## lookup:city\n- Huế")
    assert read_dataset(path, needs_examples=False).lookups == {"city": ["Huế"]}
    with pytest.raises(FileError, match="no examples"):
        read_dataset(path)


def test_a_json_array_with_keys_of_its_own(write):
    path = write("a.json", '[{"q": "đi Đà Nẵng", "a": "go", "entities": [{"entity": "city", "start": 3, "end": 10}]}]')
    assert read_dataset(path, Layout([["q"], ["a"]])).examples == [EXAMPLE]


@pytest.mark.parametrize("form", ["{}\n", "[{}]"])
def test_json_as_pandas_leaves_it(write, form):
    entities = [{"entity": "city", "start": 3.0, "end": 10.0}]
    row = json.dumps({"text": "đi Đà Nẵng", "intent": "go", "entities": entities, "note": float("nan")})
    assert read_dataset(write("a.json", form.format(row))).examples == [EXAMPLE]
