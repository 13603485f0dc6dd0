"""A Parquet file's footer, read field by field with Thrift, so that what is not understood is written back too."""

import struct
from enum import IntEnum
from typing import IO, Any

from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

MAGIC = b"PAR1"
_LENGTH = struct.Struct("<I")
_SCALARS = {
    TType.BOOL: "Bool",
    TType.BYTE: "Byte",
    TType.I16: "I16",
    TType.I32: "I32",
    TType.I64: "I64",
    TType.DOUBLE: "Double",
    TType.STRING: "Binary",
}


# The numbers of the fields that are used here, from the format's parquet.thrift.
class File(IntEnum):
    SCHEMA = 2
    ROW_GROUPS = 4
    KEY_VALUES = 5
    COLUMN_ORDERS = 7
    ENCRYPTION = 8


class SchemaElement(IntEnum):
    NAME = 4
    CHILDREN = 5
    FIELD_ID = 9


class KeyValue(IntEnum):
    KEY = 1
    VALUE = 2


class RowGroup(IntEnum):
    CHUNKS = 1
    SIZE = 2
    ROWS = 3
    SORTING = 4
    OFFSET = 5
    PACKED_SIZE = 6


class Sorting(IntEnum):
    COLUMN = 1


class Chunk(IntEnum):
    OTHER_FILE = 1
    OFFSET = 2
    METADATA = 3


class ChunkMetadata(IntEnum):
    TYPE = 1
    ENCODINGS = 2
    PATH = 3
    CODEC = 4
    VALUES = 5
    SIZE = 6
    PACKED_SIZE = 7
    DATA_OFFSET = 9
    INDEX_OFFSET = 10
    DICTIONARY_OFFSET = 11
    BLOOM_OFFSET = 14
    BLOOM_LENGTH = 15


class Struct(dict[int, Any]):
    """A struct's values by field number. `types` has their Thrift types."""

    def __init__(self) -> None:
        super().__init__()
        self.types: dict[int, int] = {}

    def keep_only(self, *numbers: int) -> None:
        for number in self.keys() - set(numbers):
            del self[number]


class List(list[Any]):
    item_type: int


def read_footer(file: IO[bytes]) -> Struct:
    tail = _LENGTH.size + len(MAGIC)
    file.seek(-tail, 2)
    (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
    file.seek(-tail - length, 2)
    footer: Struct = _read(TCompactProtocol(TMemoryBuffer(file.read(length))), TType.STRUCT)
    return footer


def footer_bytes(footer: Struct) -> bytes:
    """The end of a file."""
    buffer = TMemoryBuffer()
    _write(TCompactProtocol(buffer), TType.STRUCT, footer)
    content = bytes(buffer.getvalue())
    return content + _LENGTH.pack(len(content)) + MAGIC


def _read(protocol: Any, kind: int) -> Any:
    if kind == TType.LIST:
        items = List()
        items.item_type, count = protocol.readListBegin()
        items.extend(_read(protocol, items.item_type) for _ in range(count))
        protocol.readListEnd()
        return items
    if kind != TType.STRUCT:
        return getattr(protocol, f"read{_SCALARS[kind]}")()
    fields = Struct()
    protocol.readStructBegin()
    while True:
        _, field_type, number = protocol.readFieldBegin()
        if field_type == TType.STOP:
            break
        fields.types[number] = field_type
        fields[number] = _read(protocol, field_type)
        protocol.readFieldEnd()
    protocol.readStructEnd()
    return fields


def _write(protocol: Any, kind: int, value: Any) -> None:
    if kind == TType.LIST:
        protocol.writeListBegin(value.item_type, len(value))
        for item in value:
            _write(protocol, value.item_type, item)
        protocol.writeListEnd()
    elif kind == TType.STRUCT:
        protocol.writeStructBegin("")
        for number, member in value.items():
            protocol.writeFieldBegin("", value.types[number], number)
            _write(protocol, value.types[number], member)
            protocol.writeFieldEnd()
        protocol.writeFieldStop()
        protocol.writeStructEnd()
    else:
        getattr(protocol, f"write{_SCALARS[kind]}")(value)
