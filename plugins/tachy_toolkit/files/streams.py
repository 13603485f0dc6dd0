"""Open inputs as lines or bytes, and write outputs atomically."""

import codecs
import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from tachy_toolkit.files.records import FileError

STANDARD = Path("-")
BLOCK = 1 << 16
BOM = "\ufeff"
_MARKS = {BOM.encode(name): name for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")}
_UNDECODED = re.compile("[\udc80-\udcff]")


class Source:
    """An open input. Its byte order mark, if it has one, overrules `encoding`."""

    def __init__(self, name: str, file: io.FileIO, encoding: str, remedy: str) -> None:
        stream = io.BufferedReader(cast("io.RawIOBase", file), BLOCK)
        self._is_plain_file = self._is_file = file.seekable()
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = io.BufferedReader(cast("io.RawIOBase", gzip.GzipFile(fileobj=stream)), BLOCK)
            self._is_plain_file = False
        self.name, self.stream, self._file, self._remedy = name, stream, file, remedy
        self.head = stream.peek(BLOCK)
        self._mark = next((mark for mark in _MARKS if self.head.startswith(mark)), b"")
        self.encoding = _MARKS.get(self._mark, codecs.lookup(encoding).name.removesuffix("-sig"))
        self.is_drained = False  # the writer of a pipe has no more to say for now

    def lines(self) -> Iterator[str]:
        """Lines with their ends. Bytes that are not UTF-8 are kept as surrogates, for `problem_in` to find."""
        self.stream.read(len(self._mark))
        errors = "surrogateescape" if self.encoding == "utf-8" else "strict"
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(errors), translate=False)
        unfinished: list[str] = []
        is_unjudged = is_open = True
        while is_open:
            try:
                text = decoder.decode(data := self.stream.read1(BLOCK), final=not data)
            except UnicodeError as error:
                raise self._not_text() from error
            except (OSError, EOFError, zlib.error) as error:
                raise FileError(f"cannot read {self.name}: {error}") from error
            lines, is_open = io.StringIO(text, newline="").readlines(), bool(data)
            if is_unjudged:
                self._check_encoding(text, lines)
                is_unjudged = text.isascii()
            rest = [lines.pop()] if lines and lines[-1][-1] not in "\r\n" else []
            if lines:
                lines[0], unfinished = "".join([*unfinished, lines[0]]), []
                self.is_drained = False
                yield from lines[:-1]
                self.is_drained = len(data) < BLOCK // 4 and not self._is_file
                yield lines[-1]
            unfinished += rest
        if unfinished:
            yield "".join(unfinished)

    def problem_in(self, text: str) -> str | None:
        return None if text.isascii() or not _UNDECODED.search(text) else "it is not UTF-8 text"

    def write_text(self, pieces: Iterable[str], sink: IO[bytes], *, mark_utf8: bool = False) -> None:
        """Write in the input's encoding. One that cannot hold every letter gives way to UTF-8."""
        encoding = self.encoding if self.is_unicode and not sink.isatty() else "utf-8"
        encode = codecs.getincrementalencoder(encoding)("surrogateescape").encode
        if (self._mark or (mark_utf8 and not self.is_unicode)) and not sink.isatty():
            sink.write(encode(BOM))
        for piece in pieces:
            sink.write(encode(piece))
            if self.is_drained:
                sink.flush()

    def seekable(self) -> IO[bytes]:
        return self.stream if self._is_plain_file else io.BytesIO(self.stream.read())

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith("utf-")

    @property
    def position(self) -> int:
        """How many bytes of the file have been read."""
        return self._file.tell() if self._is_file else 0

    def _check_encoding(self, text: str, lines: list[str]) -> None:
        """Refuse a file that is in another encoding throughout, rather than one line at a time."""
        bad = sum(bool(self.problem_in(line)) for line in lines)
        if bad > sum(not line.isascii() for line in lines) / 2 or text.count("\0") > max(len(text) / 5, 2):
            raise self._not_text()

    def _not_text(self) -> FileError:
        return FileError(f"{self.name} is not {self.encoding.upper()} text; {self._remedy}")


@contextmanager
def open_source(path: Path, encoding: str = "utf-8", remedy: str = "save it as UTF-8") -> Iterator[Source]:
    name = "standard input" if path == STANDARD else str(path)
    with ExitStack() as stack:
        try:
            file = io.FileIO(sys.stdin.fileno(), closefd=False) if path == STANDARD else io.FileIO(path)
            source = Source(name, stack.enter_context(file), encoding, remedy)
        except (OSError, EOFError, zlib.error) as error:
            raise FileError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
        yield source


def read_text(path: Path) -> str:
    """The whole of a text file, with plain line ends."""
    with open_source(path) as source:
        lines = list(source.lines())
    for number, line in enumerate(lines, 1):
        if problem := source.problem_in(line):
            raise FileError(f"{path}:{number}: {problem}; save it as UTF-8")
    return "".join(line.rstrip("\r\n") + "\n" for line in lines)


def skim_text(path: Path) -> str:
    """The start of a file, enough to tell what it holds. Bytes that are not text do no harm here."""
    with open_source(path) as source:
        return source.stream.read(1 << 20).decode(source.encoding, "replace").removeprefix(BOM)


@contextmanager
def writing(path: Path, draft_prefix: str = ".tachy-") -> Iterator[IO[bytes]]:
    """Standard output, or a file that takes the place of `path` only once it is complete. `.gz` compresses it."""
    try:
        with _destination(path, draft_prefix) as stream:
            if path.suffix.lower() == ".gz":
                with io.BufferedWriter(gzip.GzipFile("", "wb", 6, stream, mtime=0), BLOCK) as packed:
                    yield packed
            else:
                yield stream
            stream.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == STANDARD else path
        raise FileError(f"cannot write {name}: {error.strerror or error}") from error


@contextmanager
def _destination(path: Path, draft_prefix: str) -> Iterator[IO[bytes]]:
    if path == STANDARD:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # a device or a pipe
        with path.open("wb") as stream:
            yield stream
    else:
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=draft_prefix) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as stream:
                yield stream
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
