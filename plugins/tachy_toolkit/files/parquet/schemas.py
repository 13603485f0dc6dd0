"""Add a column to each description of the schema that a footer has."""

import base64
import copy
import json
from contextlib import suppress

import pyarrow as pa

from tachy_toolkit.files.parquet.footer import File, KeyValue, SchemaElement, Struct


def add_column(footer: Struct, name: str, like: str, like_leaf: int) -> None:
    """The new column comes last, and has the type of the column `like`, whose index among the leaves is given."""
    root, *elements = footer[File.SCHEMA]
    leaves = [element for element in elements if not element.get(SchemaElement.CHILDREN)]
    added = copy.deepcopy(leaves[like_leaf])
    added[SchemaElement.NAME] = name.encode()
    added.pop(SchemaElement.FIELD_ID, None)
    footer[File.SCHEMA].append(added)
    root[SchemaElement.CHILDREN] += 1
    if File.COLUMN_ORDERS in footer:
        footer[File.COLUMN_ORDERS].append(footer[File.COLUMN_ORDERS][like_leaf])
    # These readers trust their own copy of the schema, and would not show the column.
    for entry in footer.get(File.KEY_VALUES, ()):
        if entry[KeyValue.KEY] == b"ARROW:schema":
            entry[KeyValue.VALUE] = _for_arrow(entry[KeyValue.VALUE], name, like)
        elif entry[KeyValue.KEY] == b"org.apache.spark.sql.parquet.row.metadata":
            with suppress(ValueError, LookupError, TypeError):  # what is not Spark's JSON stays as it is
                entry[KeyValue.VALUE] = _for_spark(entry[KeyValue.VALUE], name, like)


def _for_arrow(typed: bytes, name: str, like: str) -> bytes:
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(typed)))
    added = schema.field(like).with_name(name).remove_metadata()
    return base64.b64encode(schema.append(added).serialize())


def _for_spark(typed: bytes, name: str, like: str) -> bytes:
    schema = json.loads(typed)
    fields = {field["name"]: field for field in schema["fields"]}
    schema["fields"].append(fields[like] | {"name": name, "metadata": {}})
    return json.dumps(schema, separators=(",", ":")).encode()
