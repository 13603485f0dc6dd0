"""Read the files that people keep text in, and write them back with only that text changed."""

from tachy_toolkit.files.finding import find_files
from tachy_toolkit.files.formats import FORMATS, FileFormat, format_named, format_of, use_formats_of
from tachy_toolkit.files.names import INTENT_COLUMNS, TEXT_COLUMNS
from tachy_toolkit.files.opening import open_document
from tachy_toolkit.files.outputs import writing
from tachy_toolkit.files.overwriting import OverwriteError, refuse_overwrite
from tachy_toolkit.files.records import (
    FORMULA_STARTS,
    Document,
    FileError,
    Layout,
    NoColumnError,
    NotProseError,
    NotRasaError,
    Outcome,
    Record,
    Written,
)
from tachy_toolkit.files.rows import typed_rows
from tachy_toolkit.files.streams import STANDARD, Source, open_source, read_text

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
    "NoColumnError",
    "NotProseError",
    "NotRasaError",
    "Outcome",
    "OverwriteError",
    "Record",
    "Source",
    "Written",
    "find_files",
    "format_named",
    "format_of",
    "open_document",
    "open_source",
    "read_text",
    "refuse_overwrite",
    "typed_rows",
    "use_formats_of",
    "writing",
]
