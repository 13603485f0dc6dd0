"""The formats that are known: the built-in ones, and those of plugins."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tachy import Config, PluginLoadError, contributions
from tachy_toolkit.files.records import Document, FileError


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
    _built_in("jsonl", [".jsonl", ".ndjson"], "json_files.lines", "JsonLines"),
    _built_in("json", [".json"], "json_files.document", "JsonDocument"),
    _built_in("markdown", [".md", ".markdown"], "pages.markdown_page", "MarkdownPage"),
    _built_in("html", [".html", ".htm"], "pages.html_page", "HtmlPage"),
    _built_in("xlsx", [".xlsx", ".xlsm"], "xlsx.document", "Workbook"),
    _built_in("parquet", [".parquet"], "parquet.document", "Parquet"),
    _built_in("rasa", [".yml", ".yaml"], "rasa.document", "RasaDocument"),
]
FORMATS = {file_format.name: file_format for file_format in _BUILT_IN}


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
