"""Tell a file's format, and open it as a document."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tachy import Config, PluginLoadError, contributions
from tachy_toolkit.files.records import Document, FileError, Layout
from tachy_toolkit.files.streams import Source, open_source


class FileFormat(NamedTuple):
    """What a `file_formats` hook returns. `load` gives the Document class, so that it is imported only when needed."""

    name: str
    suffixes: Sequence[str]
    load: Callable[[], type[Document]]


def _built_in(name: str, suffixes: Sequence[str], module: str, class_name: str) -> FileFormat:
    def load() -> type[Document]:
        kind: type[Document] = getattr(importlib.import_module(f"{__package__}.{module}"), class_name)
        return kind

    return FileFormat(name, suffixes, load)


_BUILT_IN = [
    _built_in("text", [".txt", ".text"], "plain", "PlainText"),
    _built_in("csv", [".csv"], "delimited", "Csv"),
    _built_in("tsv", [".tsv", ".tab"], "delimited", "Tsv"),
    _built_in("jsonl", [".jsonl", ".ndjson"], "json_lines", "JsonLines"),
    _built_in("json", [".json"], "json_lines", "JsonLines"),
    _built_in("markdown", [".md", ".markdown"], "plain", "PlainText"),
    _built_in("xlsx", [".xlsx", ".xlsm"], "workbook", "Workbook"),
    _built_in("parquet", [".parquet"], "parquet", "Parquet"),
    _built_in("rasa", [".yml", ".yaml"], "rasa_document", "RasaDocument"),
]
FORMATS = {file_format.name: file_format for file_format in _BUILT_IN}
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
_UNREADABLE = {b"\xd0\xcf\x11\xe0": "an old or password-protected Office file", b"%PDF-": "a PDF"}


class _Added:
    """The formats that a configuration's plugins add. They are asked only when no built-in format fits."""

    def __init__(self, config: Config | None) -> None:
        self._config = config

    @cached_property
    def formats(self) -> list[FileFormat]:
        given, _ = contributions("file_formats", self._config or Config())  # a pipeline reports broken plugins
        for file_format in given:
            if not isinstance(file_format, FileFormat) or isinstance(file_format.suffixes, str):
                raise PluginLoadError(f"`file_formats` must give FileFormats with lists of suffixes: {file_format!r}")
        return given


_added = _Added(None)


def use_formats_of(config: Config) -> None:
    """From now on, this process knows the formats of the configuration's plugin files as well as installed ones."""
    global _added
    _added = _Added(config)


def _known_formats() -> Iterator[FileFormat]:
    yield from FORMATS.values()
    yield from _added.formats


def format_named(name: str) -> FileFormat:
    for file_format in _known_formats():
        if file_format.name == name:
            return file_format
    raise FileError(f"unknown format {name!r}; valid ones: {', '.join(known.name for known in _known_formats())}")


def format_of(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if not suffix:
        return None
    return next((known.name for known in _known_formats() if suffix in known.suffixes), None)


def find_files(folder: Path) -> list[Path]:
    """The files of known formats below a folder, but not hidden ones, Excel's lock files, or `.json`."""
    visible = (
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )
    return [path for path in visible if format_of(path) and path.is_file() and not {".json", ".md"} & {*path.suffixes}]


@contextmanager
def open_document(path: Path, layout: Layout) -> Iterator[Document]:
    remedy = "save it as UTF-8, or name its encoding with --encoding, such as cp1258 or utf-16-le"
    with open_source(path, layout.encoding, remedy) as source:
        for signature, what in _UNREADABLE.items():
            if source.head.startswith(signature):
                raise FileError(f"{source.name} is {what}; save it as plain .xlsx, .csv or .txt")
        name = layout.format or format_of(path) or _format_of_content(source, layout)
        kind = _document_class(name, source)
        if not kind.has_columns and (layout.columns or layout.into):
            raise FileError(f"{source.name} is read as {name}, which has no columns; if that is wrong, give --format")
        yield kind(source, layout)


def _document_class(name: str, source: Source) -> type[Document]:
    try:
        return format_named(name).load()
    except ImportError as error:
        remedy = 'run `pip install "tachy[parquet]"`' if name == "parquet" else "install it"
        raise FileError(f"{source.name} is read as {name}, which needs {error.name or error}; {remedy}") from error


def _format_of_content(source: Source, layout: Layout) -> str:
    """For standard input and unknown suffixes."""
    for signature, name in _SIGNATURES.items():
        if source.head.startswith(signature):
            return name
    if not layout.columns:
        return "text"
    return "jsonl" if source.head.decode(source.encoding, "ignore").lstrip("\ufeff \r\n").startswith("{") else "csv"
