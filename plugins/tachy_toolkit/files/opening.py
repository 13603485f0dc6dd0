"""Tell a file's format, and open it as a document."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tachy_toolkit.files import recognising
from tachy_toolkit.files.formats import format_named, format_of
from tachy_toolkit.files.legacy_encodings import pasted_encoding
from tachy_toolkit.files.names import is_named_as_not_prose
from tachy_toolkit.files.records import Document, FileError, Layout, NotProseError, NotRasaError
from tachy_toolkit.files.streams import STANDARD, Source, open_source

_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
_UNREADABLE = {b"\xd0\xcf\x11\xe0": "an old or password-protected Office file", b"%PDF-": "a PDF"}
_STREAM = re.compile(r"/dev/stdin|/(?:dev|proc/self)/fd/\d+")


@contextmanager
def open_document(path: Path, layout: Layout) -> Iterator[Document]:
    with open_source(path, layout.encoding) as source:
        for signature, what in _UNREADABLE.items():
            if source.head.startswith(signature):
                raise FileError(f"{source.name} is {what}; save it as plain .xlsx, .csv or .txt")
        name = layout.format or _format_for(path, source, layout)
        if name == "rasa" and recognising.is_rasa_json(source.preview):
            name = "json"
        kind = _document_class(name, source)
        if not kind.has_columns and (layout.columns or layout.into):
            # A folder of tables may well have a README.
            error = FileError if name == "text" else NotProseError
            raise error(f"{source.name} is read as {name}, which has no columns; if that is wrong, give --format")
        if layout.rewrites and not layout.format:
            _refuse_pasted_encoding(source)
        yield kind(source, layout)


def _document_class(name: str, source: Source) -> type[Document]:
    try:
        return format_named(name).load()
    except ImportError as error:
        remedy = 'run `pip install "tachy[parquet]"`' if name == "parquet" else "install it"
        raise FileError(f"{source.name} is read as {name}, which needs {error.name or error}; {remedy}") from error


def _format_for(path: Path, source: Source, layout: Layout) -> str:
    by_suffix = format_of(path)
    if layout.rewrites and is_named_as_not_prose(path):
        raise _not_prose(source)
    if by_suffix:
        return _within_suffix(by_suffix, source, layout)
    for signature, name in _SIGNATURES.items():
        if source.head.startswith(signature) and not (name == "xlsx" and path.suffix):
            return name
    if layout.columns or layout.delimiter or layout.header_row is not None:
        is_tsv = recognising.table_format_of(source.preview, needs_known_header=False) == "tsv"
        return recognising.json_format_of(source.preview) or ("tsv" if is_tsv and not layout.delimiter else "csv")
    if not layout.rewrites:
        return "text"
    is_stream = path == STANDARD or _STREAM.fullmatch(str(path)) or path.is_fifo()
    if not is_stream or recognising.is_program(source.preview):
        raise _not_prose(source)
    return _format_of_stream(source)


def _within_suffix(name: str, source: Source, layout: Layout) -> str:
    """Several formats go by the same suffix."""
    preview = source.preview
    if name == "markdown":
        return _kind_of_markdown(source)
    if name == "json":
        has_more_lines = "\n" in preview.strip()
        return "jsonl" if has_more_lines and recognising.json_format_of(preview) == "jsonl" else "json"
    if name == "text" and layout.rewrites:  # Excel saves a table as .txt
        table = recognising.table_format_of(preview, needs_known_header=True)
        return recognising.json_format_of(preview) or table or name
    return name


def _kind_of_markdown(source: Source) -> str:
    if recognising.is_rasa_markdown(source.preview):
        return "rasa"
    if recognising.is_rasa_dialogue(source.preview):
        raise NotRasaError(f"{source.name} holds Rasa's stories or responses, which are names and not prose")
    return "markdown"


def _format_of_stream(source: Source) -> str:
    preview = source.preview
    json_format = recognising.json_format_of(preview)
    if json_format:
        return json_format
    if recognising.has_nlu_key(preview):
        return "rasa"
    page_format = recognising.page_format_of(preview)
    if page_format == "markdown" or recognising.is_rasa_markdown(preview):
        return _kind_of_markdown(source)
    if page_format:
        return page_format
    table_format = recognising.table_format_of(preview, needs_known_header=True)
    if table_format:
        return table_format
    if recognising.table_format_of(preview, needs_known_header=False):
        raise FileError(f"{source.name} looks like a table; name its text with --column, or give --format text")
    return "text"


def _not_prose(source: Source) -> NotProseError:
    return NotProseError(f"{source.name} is not known to be prose; if it is, give --format, such as --format text")


def _refuse_pasted_encoding(source: Source) -> None:
    """Correcting such a text would leave it half converted, and no longer fit to convert."""
    pasted = pasted_encoding(source.preview) if source.is_unicode else None
    if pasted:
        raise FileError(f"{source.name} looks like text in an old font's encoding; give --encoding {pasted}")
