import datetime
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ghi chú ko"])
    sheet = book.create_sheet("Chat")
    rows = [["Báo cáo"], [], ["id", "Text", "when"], ["007", " ko\nà ", datetime.datetime(2026, 1, 2)], [], [1, 5]]
    for row in [*rows, [2, "=1+ko"], [3, '=CONCAT("ko")'], [4, "sum"]]:
        sheet.append(row)
    sheet["B7"].data_type, sheet["B4"].font = "s", Font(bold=True)
    (chart := BarChart()).add_data(Reference(sheet, 1, 6, 1, 9))
    sheet.add_chart(chart, "F2")
    book.create_sheet("Old").append(["text"])
    book["Old"].append(["ko"])
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_workbook_keeps_all_but_its_text(clean, workbook):
    before, done = parts(workbook), clean(workbook, "--in-place")
    assert [name for name, part in parts(workbook).items() if part != before[name]] == ["xl/worksheets/sheet2.xml"]
    sheet = openpyxl.load_workbook(workbook)["Chat"]
    assert [cell.value for cell in sheet[4]] == ["007", " không\nà ", datetime.datetime(2026, 1, 2)]
    assert [(cell.value, cell.data_type) for (cell,) in sheet["B6:B9"]] == [
        (5, "n"),
        ("=1+không", "s"),
        ('=CONCAT("ko")', "f"),
        ("=SUM", "s"),
    ]
    assert sheet["B4"].font.bold
    assert "sheet 'Old' was left alone" in done.err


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
