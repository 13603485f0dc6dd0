"""Column chunks: the bytes of one column in one row group, and what the footer says about them."""

import io
import tempfile
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from tachy_toolkit.files.parquet.footer import Chunk, ChunkMetadata, File, RowGroup, Struct, read_footer
from tachy_toolkit.files.streams import BLOCK

_OFFSETS = (ChunkMetadata.DATA_OFFSET, ChunkMetadata.INDEX_OFFSET, ChunkMetadata.DICTIONARY_OFFSET)
_TOTALS = (ChunkMetadata.VALUES, ChunkMetadata.SIZE, ChunkMetadata.PACKED_SIZE)
_DESCRIPTION = (ChunkMetadata.TYPE, ChunkMetadata.ENCODINGS, ChunkMetadata.PATH, ChunkMetadata.CODEC)
_BATCH_BYTES = 1 << 21
_BYTES_FOR_A_VALUE = 16  # beside its own, so that a batch of empty values ends too
_HELD_IN_MEMORY = 1 << 24


def copy_chunk(chunk: Struct, file: IO[bytes], sink: IO[bytes], position: int) -> int:
    """Copy it from `file` to `position` in the sink, and return its length.

    Page indexes and Bloom filters stand outside the chunk. They only speed up queries, and are dropped.
    """
    metadata = chunk[Chunk.METADATA]
    offsets = [number for number in _OFFSETS if metadata.get(number, 0) > 0]
    start = min((metadata[number] for number in offsets), default=0)
    length: int = metadata[ChunkMetadata.PACKED_SIZE]
    file.seek(start)
    for done in range(0, length, BLOCK):
        size = min(BLOCK, length - done)
        block = file.read(size)
        if len(block) < size:
            raise EOFError("a column runs past the end of the file")
        sink.write(block)
    for number in offsets:
        metadata[number] += position - start
    metadata.pop(ChunkMetadata.BLOOM_OFFSET, None)
    metadata.pop(ChunkMetadata.BLOOM_LENGTH, None)
    chunk.keep_only(Chunk.OFFSET, Chunk.METADATA)
    if chunk.get(Chunk.OFFSET):
        chunk[Chunk.OFFSET] = position
    return length


class NewChunk:
    """A text column's new values. pyarrow encodes each batch; its pages need no dictionary, so they can be joined."""

    def __init__(self, name: str, *, is_nullable: bool, codec: str) -> None:
        self._schema = pa.schema([pa.field(name, pa.large_binary(), is_nullable)])
        self._codec = "NONE" if codec == "UNCOMPRESSED" else codec
        self._values: list[bytes | None] = []
        self._size = 0
        self._chunk: Struct | None = None
        self.pages = tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
        self.pages.write(b"\0")  # an offset of 0 would mean that there are no pages

    def add(self, value: bytes | None) -> None:
        self._values.append(value)
        self._size += len(value or b"") + _BYTES_FOR_A_VALUE
        if self._size > _BATCH_BYTES:
            self._encode_batch()

    def finish(self) -> Struct:
        """What the footer says about the chunk, as it stands in `pages`."""
        if self._chunk is None or self._values:
            return self._encode_batch()
        return self._chunk

    def _encode_batch(self) -> Struct:
        file = io.BytesIO()
        table = pa.table([self._values], schema=self._schema)
        pq.write_table(table, file, compression=self._codec, use_dictionary=False, write_statistics=False)
        self._values = []
        self._size = 0
        chunk: Struct = read_footer(file)[File.ROW_GROUPS][0][RowGroup.CHUNKS][0]
        copy_chunk(chunk, file, self.pages, self.pages.tell())
        metadata = chunk[Chunk.METADATA]
        metadata.keep_only(*_DESCRIPTION, *_TOTALS, ChunkMetadata.DATA_OFFSET)
        if self._chunk is None:
            self._chunk = chunk
        else:
            for number in _TOTALS:
                self._chunk[Chunk.METADATA][number] += metadata[number]
        return self._chunk
