import csv
import gzip
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tachy_toolkit.files import Outcome

NFD_HEADER = unicodedata.normalize("NFD", "Nội dung")
CASES = {
    "line ends and a BOM": ("a.txt", "\ufeffko\r\n\r\n  ko \rko\nko", []),
    "leading zeros and quoting": ("a.csv", 'id,text,x\r\n007,"ko, ""a""","1"\r\n"08",ko,\r\n', []),
    "Excel with semicolons": ("a.csv", "\ufeffid;Text\r\n1,5;ko, a\r\n;\r\n\r\n2;ko", ["--column", "TEXT"]),
    "a sep line": ("a.csv", "sep=;\nid;text\n1;ko\n", []),
    "a title": ("a.csv", f"Báo cáo,,\n,,\nid,{NFD_HEADER},x\n1,ko,2\n", ["--column", "nội dung"]),
    "a title that is the column's name": ("a.csv", "Text,\nid,text\n1,ko\n", []),
    "an unnamed index": ("a.csv", ",text\n0,ko\n", []),
    "newlines in cells": ("a.csv", 'text,n\n"ko\r\nko\n",1\n', []),
    "one column with commas": ("a.csv", "review\nko, a\nko\nko\n", []),
    "two columns": ("a.csv", "q,a\nko,ko\n", ["--column", "q", "--column", "a"]),
    "a short row": ("a.csv", "text,n\nko\n", []),
    "bare quotes": ("a.tsv", 'id\ttext\n1\t"a" ko\n2\t"ko\n3\tko\n', []),
    "numbers and spacing": ("a.jsonl", '{ "n":1.10,"big":' + "9" * 5000 + ', "text" : "ko" }\r\n\n{"text":null}', []),
    "a dotted path": ("a.jsonl", '{"a": {"b": "ko"}, "b": 1}\n{"a": null}\n', ["--column", "A.b"]),
    "lists": ("a.jsonl", '{"m": [{"t": "ko"}, {"t": ["ko", "ko"]}]}\n{"m": []}\n', ["--column", "m.t"]),
    "an empty file": ("a.csv", "", []),
}


@pytest.mark.parametrize(("name", "content", "options"), CASES.values(), ids=CASES)
def test_only_the_text_changes(clean, write, name, content, options):
    done = clean(write(name, content), *options)
    assert (done.returncode, done.out) == (0, content.replace("ko", "không"))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_stays_utf16(clean, write, encoding):
    done = clean(write("a.csv", "\ufeffid\ttext\r\n1\tko đi\r\n".encode(encoding)), "-o", "b.csv")
    assert (done.cwd / "b.csv").read_bytes().decode(encoding) == "\ufeffid\ttext\r\n1\tkhông đi\r\n"


def test_windows_1258_must_be_named_and_then_reads_like_utf8(tachy, write):
    path = write("a.txt", "tôi muô\u0301n đă\u0323t phong\n".encode("cp1258"))
    refused = tachy("clean", path, "--in-place")
    assert (refused.returncode, path.read_bytes()[:2]) == (1, b"t\xf4")
    assert "--encoding" in refused.err
    assert tachy("clean", path, "--encoding", "cp1258").out == tachy("clean", stdin="tôi muốn đặt phong\n").out


def test_gzip_in_and_out(clean, write):
    done = clean(write("a.jsonl.gz", gzip.compress(b'{"text": "ko"}\n')), "-o", "b.jsonl.gz")
    assert gzip.decompress((done.cwd / "b.jsonl.gz").read_bytes()).decode() == '{"text": "không"}\n'


def test_a_truncated_gzip_is_an_error_and_writes_nothing(clean, write):
    done = clean(write("a.txt.gz", gzip.compress(b"ko\n" * 99_999)[:-9]), "-o", "b.txt")
    assert (done.returncode, (done.cwd / "b.txt").exists()) == (1, False)
    assert "cannot read" in done.err


@pytest.mark.parametrize(("stdin", "out"), [("a,b\nko,ko\n", "a,b\nko,không\n"), ('{"b":"ko"}', '{"b":"không"}')])
def test_standard_input_with_a_column(clean, stdin, out):
    assert clean("--column", "b", stdin=stdin).out == out


@pytest.mark.parametrize(
    ("name", "content", "out"),
    [
        ("a.csv", 'T\ntext,n\n"ko, a",1\n\nb\n', 'T\ntext,n,new\n"ko, a",1,"không, a"\n\nb,,b\n'),
        (
            "a.jsonl",
            '{"text": "ko \\u00e0", "n": 1}\n',
            '{"text": "ko \\u00e0", "new": "kh\\u00f4ng \\u00e0", "n": 1}\n',
        ),
    ],
)
def test_into_adds_a_column(clean, write, name, content, out):
    assert clean(write(name, content), "--into", "new").out == out


def test_a_correction_never_makes_a_formula(clean, write):
    assert clean(write("a.csv", "text\nsum\n=1 ko\n")).out == "text\n'=SUM\n=1 không\n"


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "Title\nid,q,a\n1,x,y\n", [], "ambiguous; its columns are 'id', 'q', 'a'"),
        ("a.csv", "text,message\nx,y\n", [], "'text' and 'message' fit"),
        ("a.csv", "q;a\nx;y\n", ["--column", "z"], "no column 'z'; its columns are 'q', 'a'"),
        ("a.csv", "text,new\nx,y\n", ["--into", "New"], "already has a column"),
        ("a.jsonl", '{"q": "x", "a": {"b": "y"}}', [], "its columns are 'q', 'a.b'"),
        ("a.jsonl", '[\n{"text": "x"}\n]', [], "not JSON Lines"),
        ("a.json", '[\n{"text": "x"},\n]', [], "not valid JSON"),
        ("a.tsv", "stt;review\n1;ko\n", [], "give --delimiter"),
        ("a.txt", "x", ["--column", "text"], "no columns"),
        ("a.txt", "xin chào bạn".encode("utf-16-le"), [], "--encoding"),
        ("a.xls", b"\xd0\xcf\x11\xe0....", [], "save it as"),
        ("a.yml", "intents: []", [], "not Rasa training data"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(clean, write, name, content, options, message):
    done = clean(write(name, content), *options)
    assert (done.returncode, done.out) == (1, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("name", "bad"),
    [
        ("a.txt", b"ko \xff"),
        ("a.txt", b"ko boom"),
        ("a.txt", b"ko " * 400_000),
        ("a.csv", b'"ko'),
        ("a.csv", b"ko,extra,cells"),
        ("a.jsonl", b'{"text": "ko"'),
        ("a.jsonl", b'{"other": "ko"}'),
        ("a.jsonl", b'{"text": {"a": "ko"}}'),
        ("a.jsonl", b"[" * 100_000),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_record_is_reported_and_passed_through(clean, write, name, bad):
    header, good = {"a.txt": ("à", "ko à"), "a.csv": ("text,n", "ko,à")}.get(name, ("", '{"text": "ko à"}'))
    done = clean(write(name, b"\n".join([header.encode(), bad, good.encode()])), "-o", "out")
    assert (done.cwd / "out").read_bytes() == b"\n".join([header.encode(), bad, good.replace("ko", "không").encode()])
    assert done.returncode == 3
    assert f"{name}:2: left unchanged" in done.err


RASA = """\
version: "3.1"
# ko in a comment
nlu:
- intent: ko   # ko
  examples: |
    - KO [ko đi](ko:ko) 🙂 KO
    - [ko]{"entity": "ko", "value": "ko"} KO [ko][{"entity": "ko"}]
- intent: other
  examples:
  - text: |
      KO [a](ko)
    metadata: {note: ko}
  - text: 'KO ''a'' b'
- synonym: ko
  examples: |
    - ko
- regex: ko
  examples: |
    - ko
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_rasa_markup_and_comments_stay(clean, write, ending):
    content = RASA.replace("\n", ending)
    assert clean(write("nlu.yml", content.replace("KO", "ko"))).out == content.replace("KO", "không")


def appending(suffix):
    return lambda text: Outcome(text + suffix, (), ())


CELLS = st.text('ab ,;"\n\r\t\\à\u2028', max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS.filter(str.strip), CELLS), max_size=5), st.sampled_from(",;\t"), CELLS)
def test_any_table_survives(rewrite, rows, delimiter, suffix):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("a", "text", "b"), *rows])
    assert rewrite("a.csv", table.getvalue(), "text", correct=appending("")) == table.getvalue()
    changed = rewrite("a.csv", table.getvalue(), "text", correct=appending(suffix))
    result = csv.reader(io.StringIO(changed, newline=""), delimiter=delimiter)
    assert list(result)[1:] == [[a, text + suffix, b] for a, text, b in rows]


VALUES = st.recursive(
    st.none() | st.integers() | CELLS, lambda inner: st.lists(inner) | st.dictionaries(st.just("text") | CELLS, inner)
)


@given(VALUES, CELLS, VALUES, st.booleans(), st.sampled_from(["a.jsonl", "a.json"]))
def test_any_json_survives(rewrite, before, text, after, escaped, name):
    content = json.dumps({"a": before, "text": text, "b": after}, ensure_ascii=escaped)
    changed = rewrite(name, content, "text", correct=appending('"é'))
    assert json.loads(changed) == {"a": before, "text": f'{text}"é', "b": after}
