"""Examples as the model will meet them: in corrected spelling."""

from collections.abc import Sequence

from tachy import Correction, Result
from tachy_toolkit.labelled.datasets import Example


def as_corrected(example: Example, result: Result) -> Example:
    """A slot whose value only repeats its text has none."""
    slots = []
    for slot in example.slots:
        start = _moved(slot.start, result.corrections, is_end=False)
        end = _moved(slot.end, result.corrections, is_end=True)
        value = None if slot.value == example.text[slot.start : slot.end] else slot.value
        slots.append(slot._replace(start=start, end=end, value=value))
    return Example(result.corrected, example.intent, slots)


def _moved(offset: int, corrections: Sequence[Correction], *, is_end: bool) -> int:
    """An offset inside a correction moves out to its edge."""
    growth = 0
    for correction in corrections:
        if offset <= correction.start:
            break
        if offset < correction.end:
            start = correction.start + growth
            return start + len(correction.replacement) if is_end else start
        growth += len(correction.replacement) - len(correction.original)
    return offset + growth
