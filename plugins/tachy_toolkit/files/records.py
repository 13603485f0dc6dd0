"""What every format has in common: records that hold texts, and a way to write them back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from tachy import Correction, TachyError

if TYPE_CHECKING:
    from tachy_toolkit.files.streams import Source

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a CSV cell that begins with one
NO_HEADER = 0  # as a layout's `header_row`


class FileError(TachyError):
    """A file cannot be read or written as a whole."""


class NoColumnError(FileError):
    """A table lacks a wanted column, or does not show which one holds the text."""


class NotProseError(FileError):
    """A file holds nothing that is known to be prose. In a folder, it is passed over."""


class NotRasaError(NotProseError):
    """A file holds something other than Rasa's NLU data, such as a bot's stories."""


@dataclass(frozen=True)
class Layout:
    """What the user said about a file. Each of `columns` lists the names that one column may go by.

    `rewrites` means that the texts are to be replaced, so a file must show where its prose is, and all of it counts.
    """

    columns: Sequence[Sequence[str]] = ()
    into: Sequence[str] = ()
    format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    sheet: str | None = None
    advice: str = "choose with --column"
    header_row: int | None = None
    rewrites: bool = False


class Record(NamedTuple):
    """A header or a blank line has no texts. Nor has a record with a `problem`. `raw` belongs to the format."""

    line: int
    texts: Sequence[str]
    raw: Any
    problem: str | None = None


class Outcome(NamedTuple):
    """What became of one text. `corrections` is filled in only for those who ask."""

    text: str
    corrections: Sequence[Correction]
    errors: Sequence[str]


Written = Iterable[tuple[Record, Sequence[Outcome]]]


class Document(ABC):
    has_columns = True
    needs_corrections = False

    def __init__(self, source: "Source", layout: Layout) -> None:
        self.source = source
        self.layout = layout
        self.notes: list[str] = []  # what the user should know about how it was read

    @abstractmethod
    def records(self) -> Iterator[Record]: ...

    @abstractmethod
    def write(self, records: Written, sink: IO[bytes]) -> None:
        """Write every record, with an outcome for each of its texts."""

    def admit(self, record: Record, outcomes: Sequence[Outcome]) -> Sequence[Outcome]:
        """The outcomes without the changes that this format cannot take, so that what is counted is what is written."""
        return outcomes

    def place_of(self, record: Record) -> str:
        return f"{self.source.name}:{record.line}"
