"""Open an input as lines, as one text, or as bytes."""

import codecs
import gzip
import io
import re
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from tachy_toolkit.files import legacy_encodings
from tachy_toolkit.files.limits import MAX_LINE, MAX_UNPACKED, MAX_WHOLE_TEXT, most_unpacked
from tachy_toolkit.files.records import FileError

STANDARD = Path("-")
BLOCK = 1 << 16
BOM = "\ufeff"
_SAVE_IT = "save it as UTF-8"
_NAME_IT = f"{_SAVE_IT}, or name its encoding with --encoding, such as cp1258, tcvn3, vni or utf-16-le"
_GZIP_SIGNATURE = b"\x1f\x8b"
# UTF-32's little-endian mark begins like UTF-16's, so it comes first.
_MARKS = {BOM.encode(name): name for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")}
_UNDECODED = re.compile("[\udc80-\udcff]")
_READ_ERRORS = (OSError, EOFError, zlib.error)
_MOST_NULS = 0.2  # of the characters of a text; UTF-16 that is read as UTF-8 has more
_SKIMMED = 1 << 20
_SHORT_READ = BLOCK // 4


class Source:
    """An open input. Its byte order mark, if it has one, overrules `encoding`."""

    def __init__(self, name: str, file: io.FileIO, encoding: str, remedy: str) -> None:
        self.name = name
        self.stream = io.BufferedReader(cast("io.RawIOBase", file), BLOCK)
        self._file = file
        self._remedy = remedy
        self._is_file = file.seekable()
        self._is_gzipped = self.stream.peek(2).startswith(_GZIP_SIGNATURE)
        if self._is_gzipped:
            self.stream = io.BufferedReader(cast("io.RawIOBase", gzip.GzipFile(fileobj=self.stream)), BLOCK)
        self.head = self.stream.peek(BLOCK)
        self._mark = next((mark for mark in _MARKS if self.head.startswith(mark)), b"")
        self.encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        if self._mark and not (self._is_pasted and self._mark == codecs.BOM_UTF8):
            self.encoding = _MARKS[self._mark]
        self.is_drained = False  # the writer of a pipe has no more to say for now
        self.characters_read = 0
        self.exits = ExitStack()

    @cached_property
    def preview(self) -> str:
        """The start of the text, to recognise it by."""
        return self.head.removeprefix(self._mark).decode(self.encoding, "replace")

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith("utf-")

    @property
    def position(self) -> int:
        """How many bytes of the file have been read."""
        return self._file.tell() if self._is_file else 0

    def lines(self, longest: int = MAX_LINE) -> Iterator[str]:
        """Lines with their ends. Bytes that are not UTF-8 are kept as surrogates, for `problem_in` to find."""
        unfinished: list[str] = []
        length = 0  # of the unfinished line
        for block, is_all_for_now in self._blocks():
            lines = io.StringIO(block, newline="").readlines()
            rest = "" if block.endswith(("\n", "\r")) else lines.pop()
            if lines:
                self._check_line(length + len(lines[0]), longest)
                lines[0] = "".join([*unfinished, lines[0]])
                unfinished = []
                length = 0
                self.is_drained = False
                yield from lines[:-1]
                self.is_drained = is_all_for_now
                yield lines[-1]
            unfinished.append(rest)
            length += len(rest)
            self._check_line(length, longest)
        if length:
            yield "".join(unfinished)

    def text(self, longest: int = MAX_WHOLE_TEXT) -> str:
        """The whole text, with its line ends as they are."""
        blocks = []
        for block, _ in self._blocks():
            if self.characters_read > longest:
                raise FileError(f"{self.name} is over the limit of {longest:,} characters for its format; split it")
            blocks.append(block)
        text = "".join(blocks)
        undecoded = _UNDECODED.search(text)
        if undecoded:
            line = text.count("\n", 0, undecoded.start()) + 1
            raise FileError(f"{self.name}:{line}: it is not UTF-8 text; {self._remedy}")
        return text

    def skim(self) -> str:
        """Read more of the start than `preview` has. Bytes that are not text do no harm here."""
        with self._reading():
            return self.stream.read(_SKIMMED).removeprefix(self._mark).decode(self.encoding, "replace")

    def problem_in(self, text: str) -> str | None:
        return None if text.isascii() or not _UNDECODED.search(text) else "it is not UTF-8 text"

    def write_text(self, pieces: Iterable[str], sink: IO[bytes], *, mark_utf8: bool = False) -> None:
        """Write in the input's encoding. One that cannot hold every letter gives way to UTF-8.

        With `mark_utf8`, that change is shown by a byte order mark.
        """
        is_terminal = sink.isatty()
        encoding = self.encoding if self.is_unicode and not is_terminal else "utf-8"
        encode = codecs.getincrementalencoder(encoding)("surrogateescape").encode
        needs_mark = self._mark or (mark_utf8 and not self.is_unicode)
        if needs_mark and not is_terminal:
            sink.write(encode(BOM))
        for piece in pieces:
            sink.write(encode(piece))
            if self.is_drained:
                sink.flush()

    def seekable(self) -> IO[bytes]:
        """For a binary format. What comes from gzip or a pipe is copied to a temporary file."""
        if not self.is_unicode:
            raise FileError(f"{self.name} holds Unicode, so --encoding does not apply; save it as CSV to convert it")
        if self._is_file and not self._is_gzipped:
            return self.stream
        with self._reading():
            copy = self.exits.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            for block in iter(lambda: self.stream.read(BLOCK), b""):
                copy.write(block)
                limit = min(most_unpacked(self.position), MAX_UNPACKED) if self._is_file else MAX_UNPACKED
                if copy.tell() > limit:
                    raise FileError(f"{self.name} unpacks to over the limit of {limit:,} bytes; give a plain file")
            copy.seek(0)
        return copy

    @property
    def _is_pasted(self) -> bool:
        return self.encoding.endswith(legacy_encodings.PASTED)

    def _blocks(self) -> Iterator[tuple[str, bool]]:
        """Pieces of text that never part a CR from its LF, each with whether a pipe has run dry after it."""
        self._refuse_misnamed_utf8()
        self.stream.read(len(self._mark))
        errors = "surrogateescape" if self.encoding == "utf-8" else "strict"
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(errors), translate=False)
        is_encoding_known = False
        is_at_end = False
        while not is_at_end:
            with self._reading():
                data = self.stream.read1(BLOCK)
                is_at_end = not data
                block = decoder.decode(data, final=is_at_end)
            if not is_encoding_known:
                self._refuse_other_encoding(block)
                is_encoding_known = not block.isascii()
            self.characters_read += len(block)
            if block:
                yield block, len(data) < _SHORT_READ and not self._is_file

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise self._not_text() from error
        except _READ_ERRORS as error:
            raise FileError(f"cannot read {self.name}: {error}") from error

    def _check_line(self, length: int, longest: int) -> None:
        if length > longest:
            raise FileError(f"{self.name} has a line that is over the limit of {longest:,} characters")

    def _refuse_other_encoding(self, block: str) -> None:
        """Refuse a file that is in another encoding throughout, rather than one line at a time."""
        marked = [] if block.isascii() else [line for line in block.splitlines() if not line.isascii()]
        undecoded = [line for line in marked if self.problem_in(line)]
        is_mostly_undecoded = len(undecoded) > len(marked) / 2
        is_full_of_nuls = block.count("\0") > max(_MOST_NULS * len(block), 2)
        if is_mostly_undecoded or is_full_of_nuls:
            raise self._not_text()

    def _refuse_misnamed_utf8(self) -> None:
        """Older encodings take nearly any bytes, so they would garble a file that has been converted already."""
        if self.is_unicode or self._is_pasted or self.head.isascii():
            return
        try:
            text = codecs.getincrementaldecoder("utf-8")().decode(self.head)
        except UnicodeError:
            return
        if not text.isascii():
            pasted = legacy_encodings.pasted_encoding(text)
            remedy = f"give --encoding {pasted}" if pasted else "leave out --encoding"
            raise FileError(f"{self.name} is saved as UTF-8, not {self.encoding.upper()}; {remedy}")

    def _not_text(self) -> FileError:
        return FileError(f"{self.name} is not {self.encoding.upper()} text; {self._remedy}")


@contextmanager
def open_source(path: Path, encoding: str = "utf-8", remedy: str = _NAME_IT) -> Iterator[Source]:
    name = "standard input" if path == STANDARD else str(path)
    if path == STANDARD and sys.stdin is None:
        raise FileError("standard input is closed")
    with ExitStack() as stack:
        try:
            file = io.FileIO(sys.stdin.fileno(), closefd=False) if path == STANDARD else io.FileIO(path)
            source = Source(name, stack.enter_context(file), encoding, remedy)
        except _READ_ERRORS as error:
            raise FileError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
        with source.exits:
            yield source


def read_text(path: Path, encoding: str | None = None, longest: int = MAX_WHOLE_TEXT) -> str:
    """The whole of a text file, with plain line ends. Give `encoding` only if the user can choose it."""
    with open_source(path, encoding or "utf-8", _NAME_IT if encoding else _SAVE_IT) as source:
        text = source.text(longest).replace("\r\n", "\n").replace("\r", "\n")
    return text if not text or text.endswith("\n") else text + "\n"


def skim_text(path: Path, encoding: str = "utf-8") -> str:
    """The start of a file, enough to tell what it holds."""
    with open_source(path, encoding) as source:
        return source.skim()
