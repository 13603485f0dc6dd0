"""Put copied words into a query, with the spaces that they need."""

from collections.abc import Iterable, Sequence
from unicodedata import east_asian_width

from tachy.aligned import AlignedText, checked_span
from tachy.errors import UsageError
from tachy.values import Copy, Edit


def copied_words(copy: Copy, message_text: str, context: Sequence[str]) -> str:
    if isinstance(copy.source, str):
        return copy.source
    if copy.turn is not None and not 0 <= copy.turn < len(context):
        raise UsageError(f"the context has no turn {copy.turn}")
    source = message_text if copy.turn is None else context[copy.turn]
    start, end = checked_span(*copy.source, len(source))
    return source[start:end]


def rewritten(
    query: AlignedText, steps: Iterable[Edit | Copy], message_text: str, context: Sequence[str]
) -> AlignedText:
    """The query after these edits and copies."""
    steps = list(steps)
    edits = [step for step in steps if not isinstance(step, Copy)]
    copies = sorted((step for step in steps if isinstance(step, Copy)), key=lambda copy: copy.at)
    # The edits are tried first, so that each copy can see the neighbours that it will have.
    edited = query.slice(0, len(query.text)).apply(edits)
    insertions: list[tuple[Copy, str]] = []
    spaced: set[int] = set()  # the places where an earlier copy ends in a space
    for copy in copies:
        words = copied_words(copy, message_text, context)
        at = _after_edits(copy.at, edited)
        follows_text = bool(edited.text[:at][-1:].strip())
        follows_copy = any(earlier.at == copy.at for earlier, _ in insertions)
        precedes_word = edited.text[at : at + 1].isalnum()
        space = "" if _is_ideographic(words) else " "
        if (follows_text and at not in spaced) or (follows_copy and not precedes_word):
            words = space + words
        if precedes_word:
            words += space
            spaced.add(at)
        insertions.append((copy, words))
    return query.apply(edits, insertions)


def _after_edits(offset: int, edited: AlignedText) -> int:
    growth = 0
    for change in edited.changes:
        if change.original_start < offset:
            growth = change.end - change.original_end
    return offset + growth


def _is_ideographic(words: str) -> bool:
    """Ideographs are written without spaces."""
    return bool(words) and east_asian_width(words[0]) == "W"
