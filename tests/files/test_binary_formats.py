import contextlib
import datetime
import decimal
import gzip
import io
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from tachy_toolkit.files import FileError


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ghi chú ko"])
    sheet = book.create_sheet("Chat")
    rows = [["Báo cáo"], [], ["id", "Text", "when"], ["007", " ko\nà ", datetime.datetime(2026, 1, 2)], [], [1, 5]]
    for row in [*rows, [2, "=1+ko"], [3, '=CONCAT("ko")'], [4, "sum"]]:
        sheet.append(row)
    sheet["B7"].data_type = "s"
    sheet["B4"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 6, 1, 9))
    sheet.add_chart(chart, "F2")
    book.create_sheet("Old").append(["text"])
    book["Old"].append(["ko"])
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_workbook_keeps_all_but_its_text(clean, workbook):
    before = parts(workbook)
    done = clean(workbook, "--in-place")
    changed = [name for name, part in parts(workbook).items() if part != before[name]]
    assert changed == ["xl/worksheets/sheet2.xml", "xl/worksheets/sheet3.xml"]
    sheet = openpyxl.load_workbook(workbook)["Chat"]
    assert [cell.value for cell in sheet[4]] == ["007", " không\nà ", datetime.datetime(2026, 1, 2)]
    assert [(cell.value, cell.data_type) for (cell,) in sheet["B6:B9"]] == [
        (5, "n"),
        ("=1+không", "s"),
        ('=CONCAT("ko")', "f"),
        ("=SUM", "s"),
    ]
    assert sheet["B4"].font.bold
    assert "sheet 'Sheet' has no such column" in done.err


@pytest.mark.parametrize("escape", ["_x0000_", "_x001B_", "_x000D_", "_xFFFF_", "_xD83D__xDE00_", "_x005F_x0041_"])
def test_a_changed_cell_keeps_what_xml_cannot_hold(clean, tmp_path, escape):
    book = openpyxl.Workbook(write_only=True)
    book.create_sheet().append(["text"])
    book.worksheets[0].append([f"ko {escape}"])
    book.save(tmp_path / "a.xlsx")
    assert clean("a.xlsx", "--in-place").returncode == 0
    assert f"không {escape}<" in parts(tmp_path / "a.xlsx")["xl/worksheets/sheet1.xml"].decode()


def test_into_a_new_column_of_a_named_sheet(clean, workbook):
    done = clean(workbook, "--sheet", "old", "--into", "new", "-o", "b.xlsx")
    book = openpyxl.load_workbook(done.cwd / "b.xlsx", read_only=True)
    assert list(book["Old"].values) == [("text", "new"), ("ko", "không")]
    assert "its sheets are 'Sheet', 'Chat', 'Old'" in clean(workbook, "--sheet", "x", "--check").err


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int32(), pa.string())])
def test_parquet_keeps_its_schema_nulls_and_compression(clean, tmp_path, kind):
    table = pa.table({"n": pa.array([1, None, 3], pa.int8()), "text": pa.array(["ko", None, ""], kind)})
    pq.write_table(
        table.replace_schema_metadata({"a": "b"}), tmp_path / "a.parquet", compression="zstd", row_group_size=2
    )
    assert clean("a.parquet", "-o", "b.parquet").returncode == 0
    assert clean("a.parquet", "--into", "new", "-o", "c.parquet").returncode == 0
    result = pq.ParquetFile(tmp_path / "b.parquet")
    assert result.read().to_pydict() == {"n": [1, None, 3], "text": ["không", None, ""]}
    assert result.schema_arrow.equals(pq.read_schema(tmp_path / "a.parquet"), check_metadata=True)
    assert result.metadata.row_group(0).column(0).compression == "ZSTD"
    assert pq.read_table(tmp_path / "c.parquet").to_pydict() == table.to_pydict() | {"new": ["không", None, ""]}
    assert "holds int8, not text" in clean("a.parquet", "--column", "n", "--check").err


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_file_is_named(clean, write, name):
    done = clean(write(name, "text\nko\n"), "--check")
    assert done.returncode == 1
    assert "is not a readable" in done.err


SPACE = 'xmlns{}="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
HEADER = '<row r="1"><c r="A1" t="inlineStr"><is><t>text</t></is></c></row>'
SHARED_CELL = '<row r="{0}"><c r="A{0}" t="s"><v>0</v></c></row>'


def workbook_of(rows, shared="", prefix=""):
    """A workbook whose sheet and shared strings are written by hand."""
    book = openpyxl.Workbook()
    book.active.append(["text"])
    template = io.BytesIO()
    book.save(template)
    sheet = f"<worksheet {SPACE.format(prefix and ':' + prefix)}><sheetData>{HEADER}{rows}</sheetData></worksheet>"
    content = parts(template) | {
        "xl/worksheets/sheet1.xml": re.sub("<(/?)", rf"<\1{prefix}:", sheet) if prefix else sheet,
        "xl/sharedStrings.xml": f"<sst {SPACE.format('')}><si>{shared}</si></sst>",
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in content.items():
            archive.writestr(name, part)
    return file.getvalue()


def sheet_xml(content):
    return parts(io.BytesIO(content))["xl/worksheets/sheet1.xml"].decode()


def test_a_shared_string_is_unescaped_once(rewrite):
    shared = "<r><t>ko SP_x005F_</t></r><r><t>x0041_1 x005F_ &lt;</t></r><rPh><t>aid</t></rPh>"
    assert ">không SP_x005F_x0041_1 x005F_ &lt;<" in sheet_xml(
        rewrite("a.xlsx", workbook_of(SHARED_CELL.format(2), shared))
    )


def test_a_sheet_with_prefixes_and_no_references(rewrite):
    rows = '<row spans="1:1"><c t="str"><v>ko</v></c></row><row><c><v>7</v></c></row><row/>'
    cleaned = rewrite("a.xlsx", workbook_of(rows, prefix="x"), into=["new"])
    assert list(openpyxl.load_workbook(io.BytesIO(cleaned)).active.values) == [("text", "new"), ("ko", "không"), (7, 7)]


def test_a_cell_never_outgrows_excel(clean, write):
    path = write("a.xlsx", workbook_of(SHARED_CELL.format(2), f"<t>{'ko ' * 10_000}</t>"))
    before = parts(path)
    done = clean(path, "--in-place")
    assert (done.returncode, parts(path)) == (3, before)
    assert "32,767" in done.err


def test_a_gzipped_workbook(clean, write):
    path = write("a.xlsx.gz", gzip.compress(workbook_of(SHARED_CELL.format(2), "<t>ko</t>")))
    assert clean(path, "--in-place").returncode == 0
    assert ">không<" in sheet_xml(gzip.decompress(path.read_bytes()))


def test_into_needs_a_free_column(rewrite):
    with pytest.raises(FileError, match="no free column"):
        rewrite("a.xlsx", workbook_of('<row r="2"><c r="XFD2"><v>1</v></c></row>'), into=["new"])


def test_check_sees_every_sheet(clean, tmp_path):
    book = openpyxl.Workbook()
    for sheet, text in [(book.active, "fine"), (book.create_sheet("Later"), "ko")]:
        sheet.append(["text"])
        sheet.append([text])
    book.save(tmp_path / "a.xlsx")
    done = clean("a.xlsx", "--check", "--diff")
    assert (done.returncode, done.out.split("\n")[0]) == (1, "a.xlsx[Later]:2")


@pytest.mark.parametrize(
    ("rows", "shared", "message"),
    [
        (SHARED_CELL.format(2_000_000_000), "", "1,048,576 rows"),
        ('<row r="2"><c r="XFE2"/></row>', "", "16,384 columns"),
        (SHARED_CELL.format(2), f"<t>{'a' * 300_000}</t>", "32,767 characters"),
        ("".join(map(SHARED_CELL.format, range(2, 1200))), f"<t>{'a' * 30_000}</t>", "its cells unpack"),
        ("<row/>" * 6_000_000, "", "it unpacks"),
        ("<a>" * 99, "", "nested"),
    ],
    ids=lambda value: value[:8],
)
def test_a_workbook_past_a_limit_is_refused(rewrite, rows, shared, message):
    with pytest.raises(FileError, match=message):
        rewrite("a.xlsx", workbook_of(rows, shared))


def test_a_workbook_that_declares_entities_is_refused(rewrite, workbook):
    content = parts(workbook)
    content["xl/workbook.xml"] = b'<!DOCTYPE workbook [<!ENTITY a "b">]><workbook>&a;</workbook>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in content.items():
            archive.writestr(name, part)
    with pytest.raises(FileError, match="declares a document type"):
        rewrite("b.xlsx", file.getvalue())


def parquet_of(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


def read_parquet(content):
    return pq.ParquetFile(io.BytesIO(content), coerce_int96_timestamp_unit="us")


@pytest.mark.parametrize("into", [[], ["new"]])
@pytest.mark.parametrize("store_schema", [True, False])
def test_every_other_parquet_column_comes_back_equal(rewrite, into, store_schema):
    columns = {
        "nested": [{"text": ["ko"], "n": 1}] * 3,
        "text": ["ko", None, "b"],
        "when": [datetime.datetime(9999, 12, 31), None, datetime.datetime(1, 1, 1)],
        "price": [decimal.Decimal("1.10")] * 3,
    }
    table = pa.table(columns)
    options = {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True, "write_page_index": True}
    options |= {"use_compliant_nested_type": False, "store_schema": store_schema, "compression": {"price": "gzip"}}
    file = io.BytesIO()
    with pq.ParquetWriter(file, table.schema, **options) as writer:
        writer.write_table(table, row_group_size=2)
        writer.write_table(table[:0])
        writer.add_key_value_metadata({"owner": "shop"})
    before = read_parquet(file.getvalue())
    after = read_parquet(rewrite("a.parquet", file.getvalue(), into=into))
    assert after.read().to_pydict() == columns | {"new" if into else "text": ["không", None, "b"]}
    assert list(after.schema)[: len(before.schema)] == list(before.schema)
    assert after.metadata.metadata[b"owner"] == b"shop"
    assert into or after.metadata.metadata == before.metadata.metadata


def test_a_large_required_column_is_written_in_several_pages(rewrite):
    schema = pa.schema([pa.field("text", pa.string(), nullable=False)])
    table = pa.table([[f"ko {number:0999}" for number in range(5000)]], schema=schema)
    after = read_parquet(rewrite("a.parquet", parquet_of(table))).read()
    assert after == pa.table([[f"không {number:0999}" for number in range(5000)]], schema=schema)


def test_parquet_that_unpacks_to_far_more_than_its_size_is_refused(rewrite):
    with pytest.raises(FileError, match="unpacks to over"):
        rewrite("a.parquet", parquet_of(pa.table({"text": ["a" * 40_000_000]}), compression="zstd"))


def test_binary_text_is_cleaned_and_the_id_is_not(rewrite):
    table = pa.table({"id": ["ko", "ko"], "text": [b"ko", b"ko \xff"]})
    after = read_parquet(rewrite("a.parquet", parquet_of(table))).read()
    assert after == pa.table({"id": ["ko", "ko"], "text": ["không".encode(), b"ko \xff"]})
    with pytest.raises(FileError, match="ambiguous"):
        rewrite("a.parquet", parquet_of(pa.table({"user": ["ko"], "said": [["ko"]]})))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.txt.gz"])
@given(data=st.data())
def test_damage_anywhere_is_a_plain_error(rewrite, name, data):
    content = bytearray(SOUND[name])
    position = data.draw(st.integers(0, len(content) - 1))
    content[position] ^= data.draw(st.integers(1, 255))
    with contextlib.suppress(FileError):
        assert rewrite(name, bytes(content))


SOUND = {
    "a.xlsx": workbook_of(SHARED_CELL.format(2), "<t>ko</t>"),
    "a.parquet": parquet_of(pa.table({"n": [1], "text": ["ko"]})),
    "a.txt.gz": gzip.compress(b"ko\n"),
}
