"""Keep a labelled row true while its text changes: its entities stay as typed, and their offsets move with them."""

from collections.abc import Iterator, Sequence

from tachy import Correction
from tachy_toolkit.files.json_files.walking import Member, Value, members_at
from tachy_toolkit.files.splices import Splice

ENTITIES = "entities"
Extent = tuple[Value, Value]  # an entity's `start` and `end`


def extents_beside(member: Member, text: str) -> list[Extent]:
    entities = member.siblings.get(ENTITIES)
    if entities is None or not isinstance(member.value.content, str):
        return []
    extents = []
    for _, start, siblings in members_at(text, ("start",), entities.start):
        end = siblings.get("end")
        if end and _is_offset(start) and _is_offset(end):
            extents.append((start, end))
    return extents


def outside(extents: Sequence[Extent], corrections: Sequence[Correction]) -> list[Correction]:
    def touches_one(correction: Correction) -> bool:
        if correction.start == correction.end:
            return any(start.content <= correction.start <= end.content for start, end in extents)
        return any(correction.start < end.content and start.content < correction.end for start, end in extents)

    return [correction for correction in corrections if not touches_one(correction)]


def moved_offsets(extents: Sequence[Extent], corrections: Sequence[Correction]) -> Iterator[Splice]:
    for start, end in extents:
        earlier = [correction for correction in corrections if correction.end <= start.content]
        growth = sum(len(correction.replacement) - (correction.end - correction.start) for correction in earlier)
        if growth:
            yield Splice(start.start, start.end, str(int(start.content) + growth))
            yield Splice(end.start, end.end, str(int(end.content) + growth))


def _is_offset(value: Value) -> bool:
    return isinstance(value.content, float) and value.content.is_integer()
