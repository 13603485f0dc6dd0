"""The chosen texts of a JSON value: which they are, and how they are written back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tachy_toolkit.files.columns import check_new, match_columns, no_column, plain
from tachy_toolkit.files.json_files.entities import ENTITIES, Extent, extents_beside, moved_offsets, outside
from tachy_toolkit.files.json_files.walking import KeyPath, Member, Value, items_of, paths_in
from tachy_toolkit.files.records import Document, FileError, Outcome, Record
from tachy_toolkit.files.splices import Splice, spliced, with_only

_RASA_TEXT = ("rasa_nlu_data", "common_examples", "text")
_FACEBOOK_TEXT = ("messages", "content")
_FACEBOOK_KEYS = {("messages", "sender_name"), ("messages", "timestamp_ms")}


class Field(NamedTuple):
    """A chosen value, and the strings in it: one, those of a list, or none."""

    column: int
    value: Value
    strings: list[Value]
    entities: list[Extent]


class JsonFields(Document):
    """What JSON Lines and JSON documents share. A record's `raw` is the JSON text and its fields."""

    paths: Sequence[KeyPath] = ()
    _is_from_facebook = False

    def choose_paths(self, samples: Iterable[Any]) -> None:
        known = list(dict.fromkeys(path for sample in samples for path in paths_in(sample)))
        self._is_from_facebook = _FACEBOOK_KEYS.issubset(known)
        if self._is_from_facebook:
            self.notes.append("Facebook's double encoding is undone in the chosen text")
        self.needs_corrections = any(ENTITIES in path for path in known)
        self.paths = self._wanted_among(known) if known else []
        for path in self.paths:
            if self.layout.into and not path:
                raise FileError(f"{self.source.name} is a list of texts, which has no place for --into")
            siblings = [other[-1] for other in known if other and other[:-1] == path[:-1]]
            check_new(siblings, self.layout, self.source.name)

    def _wanted_among(self, known: list[KeyPath]) -> list[KeyPath]:
        if not self.layout.columns:
            if _RASA_TEXT[:1] in {path[:1] for path in known}:
                return [_RASA_TEXT]
            if self._is_from_facebook:
                return [_FACEBOOK_TEXT]
            if len(known) == 1:
                return known
        names = [".".join(path) for path in known]
        columns = match_columns(names, self.layout, self.source.name)
        if not columns:
            raise no_column(names, self.layout, self.source.name)
        return [known[column] for column in columns]

    def field_of(self, member: Member, column: int, text: str) -> Field:
        """A value that cannot be cleaned is a ValueError."""
        value = member.value
        strings = list(items_of(text, value)) if isinstance(value.content, list) else [value]
        if not isinstance(value.content, str | list | dict):
            strings = []
        if not all(isinstance(string.content, str) for string in strings):
            raise ValueError("its text column holds neither text nor a list of texts")
        for name in self.layout.into:
            if plain(name) in map(plain, member.siblings):
                raise ValueError(f"it already has a {name!r}")
        has_offsets = self.paths[column][-1:] == ("text",) and not self.layout.into
        return Field(column, value, strings, extents_beside(member, text) if has_offsets else [])

    def record_of(self, line: int, text: str, fields: list[Field]) -> Record:
        texts = [string.content for field in fields for string in field.strings]
        if self._is_from_facebook:
            texts = list(map(_as_facebook_meant, texts))
        return Record(line, texts, (text, fields))

    def admit(self, record: Record, outcomes: Sequence[Outcome]) -> Sequence[Outcome]:
        _, fields = record.raw
        if not any(field.entities for field in fields):
            return outcomes
        owners = [field for field in fields for _ in field.strings]
        admitted = []
        for field, text, outcome in zip(owners, record.texts, outcomes, strict=True):
            if field.entities:
                outcome = with_only(outside(field.entities, outcome.corrections), text, outcome)
            admitted.append(outcome)
        return admitted

    def splices_for(self, record: Record, outcomes: Sequence[Outcome]) -> Iterator[Splice]:
        text, fields = record.raw
        remaining = iter(outcomes)
        for field in fields:
            changes = []
            for string in field.strings:
                outcome = next(remaining)
                if outcome.text != string.content:
                    had_escapes = text.find("\\u", string.start, string.end) >= 0
                    changes.append(Splice(string.start, string.end, json.dumps(outcome.text, ensure_ascii=had_escapes)))
                    yield from moved_offsets(field.entities, outcome.corrections)
            if self.layout.into:
                yield self._new_member(text, field, changes)
            else:
                yield from changes

    def _new_member(self, text: str, field: Field, changes: list[Splice]) -> Splice:
        """A changed copy of the field's value, under the new key, just after it."""
        start, end, _ = field.value
        within_value = [Splice(change.start - start, change.end - start, change.text) for change in changes]
        copy = "".join(spliced(text[start:end], within_value))
        key = json.dumps(self.layout.into[field.column], ensure_ascii=False)
        space = " " if text[start - 1] == " " else ""
        return Splice(end, end, f",{space}{key}:{space}{copy}")


def _as_facebook_meant(text: str) -> str:
    """Facebook writes each byte of UTF-8 as if it were a character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text
