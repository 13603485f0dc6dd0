import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy import Slot
from tachy_toolkit.files import FileError, Layout
from tachy_toolkit.files.rasa import parse_markup
from tachy_toolkit.labelled.datasets import read_dataset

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
