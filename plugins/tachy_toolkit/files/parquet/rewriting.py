"""Write a Parquet file again, row group by row group, with new values for its text columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import IO

import pyarrow.parquet as pq

from tachy_toolkit.files.parquet.chunks import NewChunk, copy_chunk
from tachy_toolkit.files.parquet.footer import (
    MAGIC,
    Chunk,
    ChunkMetadata,
    File,
    RowGroup,
    Sorting,
    Struct,
    footer_bytes,
)
from tachy_toolkit.files.parquet.schemas import add_column

Values = Sequence[bytes | None]  # of one row, for each text column


@dataclass
class Rewriter:
    """`leaves` are the text columns' indexes. With `into`, their new values become new columns by those names."""

    file: pq.ParquetFile
    stream: IO[bytes]
    footer: Struct
    leaves: Sequence[int]
    into: Sequence[str]

    def write(self, rows: Iterator[Values], sink: IO[bytes]) -> None:
        sink.write(MAGIC)
        position = len(MAGIC)
        for index, group in enumerate(self.footer[File.ROW_GROUPS]):
            length = self._write_group(index, islice(rows, group[RowGroup.ROWS]), sink, position)
            self._describe(group, position, length)
            position += length
        if next(rows, None):
            raise EOFError("it has more rows than its footer says")
        for name, leaf in zip(self.into, self.leaves, strict=False):
            add_column(self.footer, name, self.file.schema.column(leaf).name, leaf)
        sink.write(footer_bytes(self.footer))

    def _write_group(self, index: int, rows: Iterable[Values], sink: IO[bytes], start: int) -> int:
        """Returns its length."""
        group = self.footer[File.ROW_GROUPS][index]
        chunks = group[RowGroup.CHUNKS]
        origins = [self.stream] * len(chunks)
        new_chunks = list(self._new_chunks(index))
        with ExitStack() as stack:
            for new in new_chunks:
                stack.enter_context(new.pages)
            for values in rows:
                for new, value in zip(new_chunks, values, strict=True):
                    new.add(value)
            for leaf, new in zip(self.leaves, new_chunks, strict=True):
                chunk = new.finish()
                if chunk[Chunk.METADATA][ChunkMetadata.VALUES] != group[RowGroup.ROWS]:
                    raise EOFError("it has fewer rows than its footer says")
                if self.into:
                    chunks.append(chunk)
                    origins.append(new.pages)
                else:
                    chunks[leaf] = chunk
                    origins[leaf] = new.pages
            length = 0
            for chunk, origin in zip(chunks, origins, strict=True):
                length += copy_chunk(chunk, origin, sink, start + length)
        return length

    def _new_chunks(self, index: int) -> Iterator[NewChunk]:
        for position, leaf in enumerate(self.leaves):
            column = self.file.schema.column(leaf)
            name = self.into[position] if self.into else column.name
            codec = self.file.metadata.row_group(index).column(leaf).compression
            yield NewChunk(name, is_nullable=column.max_definition_level > 0, codec=codec)

    def _describe(self, group: Struct, start: int, length: int) -> None:
        group[RowGroup.SIZE] = sum(chunk[Chunk.METADATA][ChunkMetadata.SIZE] for chunk in group[RowGroup.CHUNKS])
        if RowGroup.OFFSET in group:
            group[RowGroup.OFFSET] = start
        if RowGroup.PACKED_SIZE in group:
            group[RowGroup.PACKED_SIZE] = length
        if RowGroup.SORTING in group and not self.into:
            # The rows are no longer in order of a changed column, nor of those that broke its ties.
            keys = group[RowGroup.SORTING]
            keys[:] = list(takewhile(lambda key: key[Sorting.COLUMN] not in self.leaves, keys))
