"""Read the files that people keep text in, and write them back with only that text changed."""

from tachy_toolkit.files.formats import (
    FORMATS,
    FileFormat,
    find_files,
    format_named,
    format_of,
    open_document,
    use_formats_of,
)
from tachy_toolkit.files.records import (
    FORMULA_STARTS,
    INTENT_COLUMNS,
    TEXT_COLUMNS,
    Document,
    FileError,
    Layout,
    NotRasaError,
    Outcome,
    Record,
    Written,
)
from tachy_toolkit.files.rows import typed_rows
from tachy_toolkit.files.streams import STANDARD, Source, open_source, read_text, writing

__all__ = [
    "FORMATS",
    "FORMULA_STARTS",
    "INTENT_COLUMNS",
    "STANDARD",
    "TEXT_COLUMNS",
    "Document",
    "FileError",
    "FileFormat",
    "Layout",
    "NotRasaError",
    "Outcome",
    "Record",
    "Source",
    "Written",
    "find_files",
    "format_named",
    "format_of",
    "open_document",
    "open_source",
    "read_text",
    "typed_rows",
    "use_formats_of",
    "writing",
]
