"""A Parquet file as a document: each row is a record."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from thrift.Thrift import TException

from tachy_toolkit.files.columns import check_new, match_columns, names_prose, no_column
from tachy_toolkit.files.limits import most_unpacked
from tachy_toolkit.files.parquet.footer import Chunk, ChunkMetadata, File, RowGroup, read_footer
from tachy_toolkit.files.parquet.rewriting import Rewriter
from tachy_toolkit.files.records import Document, FileError, Layout, Outcome, Record, Written
from tachy_toolkit.files.streams import Source

_BATCH_ROWS = 256  # few, since a dictionary lets a small file repeat a long text
_READ_BUFFER = 1 << 20
_DAMAGE = (pa.ArrowException, TException, EOFError, UnicodeError, LookupError)


class Parquet(Document):
    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        self._stream = source.seekable()
        with self._reading(OSError):
            self._file = pq.ParquetFile(self._stream, buffer_size=_READ_BUFFER, pre_buffer=False)
            self._names = self._choose_columns(self._file.schema_arrow)
            self._footer = read_footer(self._stream)
            self._leaves = [self._leaf_named(name) for name in self._names]
            self._check_chunks()

    @contextmanager
    def _reading(self, *other_errors: type[Exception]) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, *other_errors) as error:
            raise FileError(f"{self.source.name} is not a readable Parquet file ({error})") from error

    def _choose_columns(self, schema: pa.Schema) -> list[str]:
        columns = match_columns(schema.names, self.layout, self.source.name)
        if not columns and not self.layout.columns:
            columns = _only_text_column(schema)
        if not columns:
            raise no_column(schema.names, self.layout, self.source.name)
        fields = [schema[column] for column in columns]
        for field in fields:
            if not _is_text(field.type):
                raise FileError(f"{self.source.name}: column {field.name!r} holds {field.type}, not text")
        check_new(schema.names, self.layout, self.source.name)
        return [field.name for field in fields]

    def _leaf_named(self, name: str) -> int:
        """A nested column has a chunk for each of its leaves, so they are counted apart from the columns."""
        return next(index for index, leaf in enumerate(self._file.schema) if leaf.name == leaf.path == name)

    def _check_chunks(self) -> None:
        for group in self._footer[File.ROW_GROUPS]:
            chunks = group[RowGroup.CHUNKS]
            if File.ENCRYPTION in self._footer or any(chunk.get(Chunk.OTHER_FILE) for chunk in chunks):
                raise FileError(f"{self.source.name} is encrypted, or keeps its columns in other files")
            for leaf in self._leaves:
                metadata = chunks[leaf][Chunk.METADATA]
                limit = most_unpacked(metadata[ChunkMetadata.PACKED_SIZE])
                if metadata[ChunkMetadata.SIZE] > limit:
                    raise FileError(f"{self.source.name}: a row group's text unpacks to over {limit:,} bytes")

    def records(self) -> Iterator[Record]:
        """`raw` has the values as the file has them: text, bytes or None."""
        number = 0
        with self._reading(OSError):
            for batch in self._file.iter_batches(_BATCH_ROWS, columns=self._names, use_threads=False):
                for values in zip(*(batch.column(name).to_pylist() for name in self._names), strict=True):
                    number += 1
                    try:
                        texts = [value.decode() if isinstance(value, bytes) else value or "" for value in values]
                    except UnicodeError:
                        yield Record(number, (), values, "it is not UTF-8 text")
                    else:
                        yield Record(number, texts, values)

    def write(self, records: Written, sink: IO[bytes]) -> None:
        rows = (_new_values(record, outcomes) for record, outcomes in records)
        with self._reading():
            Rewriter(self._file, self._stream, self._footer, self._leaves, self.layout.into).write(rows, sink)


def _new_values(record: Record, outcomes: Sequence[Outcome]) -> list[bytes | None]:
    """A null stays null, and a bad record stays as it was."""
    values = list(record.raw)
    for column, outcome in enumerate(outcomes):
        if values[column] is not None:
            values[column] = outcome.text
    return [value.encode() if isinstance(value, str) else value for value in values]


def _only_text_column(schema: pa.Schema) -> list[int]:
    """Among other columns, the one of strings may well be an id, so its name must show that it is not."""
    texts = [index for index, field in enumerate(schema) if _is_text(field.type)]
    if len(texts) != 1:
        return []
    name = schema.names[texts[0]]
    return texts if len(schema) == 1 or names_prose(name) else []


def _is_text(kind: pa.DataType) -> bool:
    """Hive and Impala store text as plain bytes."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())
