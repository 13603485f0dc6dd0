"""A slot's entity and role, as the one name that the LLM sees."""

from typing import NamedTuple

from tachy import Slot


class SlotKind(NamedTuple):
    entity: str
    role: str | None

    @property
    def name(self) -> str:
        return f"{self.entity}:{self.role}" if self.role else self.entity


def kind_of(slot: Slot) -> SlotKind:
    return SlotKind(slot.entity, slot.role)
