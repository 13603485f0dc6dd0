"""Parquet, a batch of rows at a time, with its schema, metadata and compression kept."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from tachy_toolkit.files.columns import check_new, match_columns, no_column
from tachy_toolkit.files.records import Document, FileError, Layout, Record, Written
from tachy_toolkit.files.streams import Source

BATCH_ROWS = 20_000


class Parquet(Document):
    def __init__(self, source: Source, layout: Layout) -> None:
        super().__init__(source, layout)
        try:
            self._file = pq.ParquetFile(source.seekable(), buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise FileError(f"{source.name} is not a readable Parquet file ({error})") from error
        schema = self._file.schema_arrow
        texts = [at for at, field in enumerate(schema) if _is_text(field.type)]
        is_obvious = len(texts) == 1 and not layout.columns
        columns = texts if is_obvious else match_columns(schema.names, layout, source.name)
        if not columns:
            raise no_column([schema.names], layout, source.name)
        for column in set(columns) - set(texts):
            raise FileError(f"{source.name}: column {schema[column].name!r} holds {schema[column].type}, not text")
        check_new(schema.names, layout, source.name)
        self._columns = columns

    def records(self) -> Iterator[Record]:
        number = 0
        try:
            for batch in self._file.iter_batches(BATCH_ROWS, use_threads=False):
                for values in zip(*(batch.column(at).to_pylist() for at in self._columns), strict=True):
                    number += 1
                    yield Record(number, [value or "" for value in values], (batch, values))
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise FileError(f"{self.source.name} is damaged after row {number} ({error})") from error

    def write(self, records: Written, sink: IO[bytes]) -> None:
        schema, metadata = self._file.schema_arrow, self._file.metadata
        for name, column in zip(self.layout.into, self._columns, strict=False):
            schema = schema.append(pa.field(name, schema[column].type))
        codec = metadata.row_group(0).column(0).compression if metadata.num_row_groups else "SNAPPY"
        with pq.ParquetWriter(sink, schema, compression="NONE" if codec == "UNCOMPRESSED" else codec) as writer:
            for _, group in groupby(records, key=lambda pair: id(pair[0].raw[0])):
                rows = list(group)
                arrays = rows[0][0].raw[0].columns
                for index, column in enumerate(self._columns):
                    values = [None if record.raw[1][index] is None else new[index].text for record, new in rows]
                    at = len(arrays) if self.layout.into else column
                    arrays[at : at + 1] = [pa.array(values, schema[column].type)]
                writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))


def _is_text(kind: pa.DataType) -> bool:
    plain = kind.value_type if pa.types.is_dictionary(kind) else kind
    return plain in (pa.string(), pa.large_string(), pa.string_view())
