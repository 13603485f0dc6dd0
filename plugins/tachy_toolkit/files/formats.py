"""Tell a file's format, and open it as a document."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tachy_toolkit.files.records import Document, FileError, Layout
from tachy_toolkit.files.streams import Source, open_source

# Each format's module and class, imported only when it is needed, and its suffixes.
FORMATS = {
    "text": ("plain", "PlainText", (".txt", ".text")),
    "csv": ("delimited", "Csv", (".csv",)),
    "tsv": ("delimited", "Tsv", (".tsv", ".tab")),
    "jsonl": ("json_lines", "JsonLines", (".jsonl", ".ndjson", ".json")),
    "xlsx": ("workbook", "Workbook", (".xlsx", ".xlsm")),
    "parquet": ("parquet", "Parquet", (".parquet",)),
    "rasa": ("rasa_document", "RasaDocument", (".yml", ".yaml")),
}
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
_UNREADABLE = {b"\xd0\xcf\x11\xe0": "an old or password-protected Office file", b"%PDF-": "a PDF"}


def format_of(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return next((name for name, (_, _, suffixes) in FORMATS.items() if suffix in suffixes), None)


def find_files(folder: Path) -> list[Path]:
    """The files of known formats below a folder, but not hidden ones, Excel's lock files, or `.json`."""
    visible = (
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )
    return [path for path in visible if format_of(path) and path.is_file() and ".json" not in path.suffixes]


@contextmanager
def open_document(path: Path, layout: Layout) -> Iterator[Document]:
    remedy = "save it as UTF-8, or name its encoding with --encoding, such as cp1258 or utf-16-le"
    with open_source(path, layout.encoding, remedy) as source:
        for signature, what in _UNREADABLE.items():
            if source.head.startswith(signature):
                raise FileError(f"{source.name} is {what}; save it as plain .xlsx, .csv or .txt")
        name = layout.format or format_of(path) or _format_of_content(source, layout)
        module, class_name, _ = FORMATS[name]
        kind: type[Document] = getattr(importlib.import_module(f"{__package__}.{module}"), class_name)
        if not kind.has_columns and (layout.columns or layout.into):
            raise FileError(f"{source.name} is read as {name}, which has no columns; if that is wrong, give --format")
        yield kind(source, layout)


def _format_of_content(source: Source, layout: Layout) -> str:
    """For standard input and unknown suffixes."""
    for signature, name in _SIGNATURES.items():
        if source.head.startswith(signature):
            return name
    if not layout.columns:
        return "text"
    return "jsonl" if source.head.decode(source.encoding, "ignore").lstrip("\ufeff \r\n").startswith("{") else "csv"
