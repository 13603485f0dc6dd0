"""Put remembered words into a query, so that the bot can understand it alone."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tachy import Copy, Edit, Overwrite, Query, Slot, Span
from tachy_dialogue.language import phrases, question_ending, without_politeness
from tachy_dialogue.state.knowledge import Knowledge
from tachy_dialogue.state.memory import Request, Value
from tachy_dialogue.state.schema import entity_and_role
from tachy_dialogue.state.values import Found
from tachy_dialogue.words import Phrases, Run, Words


class Piece(NamedTuple):
    """Some words of a completed query, which may be a slot's value."""

    text: str
    slot: str = ""
    value: Any = None


class Completion(NamedTuple):
    query: Query
    slots: list[Slot]  # where the values stand in its text


def _pieces_of(slot: str, value: Value) -> list[Piece]:
    return [Piece(value.lead), Piece(value.text, slot, value.value), Piece(value.unit)]


def repeat_request(
    query: Query, words: Words, own: Found, request: Request, values: Mapping[str, Value], knowledge: Knowledge
) -> Completion:
    """Turn a fragment into the earlier request with these `values`. Of its words, only the value `own` stays."""
    pieces = [piece for piece in _refilled(request, values, knowledge) if piece.text.strip()]
    position = [piece.slot for piece in pieces].index(own.slot)
    opening, _, closing = own.text.partition(words.said(own.run))
    before = " ".join([*(piece.text.strip() for piece in pieces[:position]), opening]).strip()
    after = " ".join([closing, *(piece.text.strip() for piece in pieces[position + 1 :])]).strip()
    start = words.starts[own.run.start]
    end = words.ends[own.run.end - 1]
    cuts = [Overwrite(0, start, ""), Overwrite(end, len(query.text), "")]
    bare = query.rewrite([cut for cut in cuts if cut.start < cut.end])
    copies = [Copy(0, before), Copy(len(bare.text), after)]
    completed = bare.rewrite([copy for copy in copies if copy.source])
    return Completion(completed, _located(pieces, completed.text, 0))


def _refilled(request: Request, values: Mapping[str, Value], knowledge: Knowledge) -> list[Piece]:
    """The request's text with the present values. One that is gone takes its label with it; a new one is added."""
    words = Words(request.text)
    pieces = []
    done = 0
    for slot, (start, end) in sorted(request.places.items(), key=lambda item: item[1]):
        if slot in values:
            pieces += [Piece(request.text[done:start]), Piece(values[slot].text, slot, values[slot].value)]
            done = end
        else:
            run = words.between(start, end)
            lead, _ = knowledge.profile(slot).lead(words, run.start)
            pieces.append(Piece(request.text[done : words.starts[lead.start]]))
            done = words.ends[knowledge.profile(slot).unit(words, run.end).end - 1]
    tail = max(_where_to_add(words), done)
    pieces.append(Piece(request.text[done:tail]))
    for slot, value in values.items():
        if slot not in request.places:
            pieces += _pieces_of(slot, value)
    return [*pieces, Piece(request.text[tail:].rstrip(" ?.!"))]


def _where_to_add(words: Words) -> int:
    """At the end of a request, but before its closing `không`, `thế nào` or particles."""
    ending = question_ending(words)
    end = ending.start if ending else without_politeness(words, words.all()).end
    asking = phrases("words.last_questions").before(words, end)
    if asking and asking.start > 0:
        return words.ends[asking.start - 1]
    if end < len(words) and phrases("words.prepositions").before(words, end):
        end += 1
    return words.ends[end - 1] if end else len(words.text)


def pointer_in(words: Words) -> Run | None:
    """Words that stand for something said before: `nó`, `cái đó`, or the `đó` of `thẻ đó`."""
    for run in phrases("leaning.pronouns").find(words):
        return run
    for run in phrases("leaning.pointers").find(words):
        if run.start > 0 and not phrases("leaning.times").before(words, run.start):
            noun = phrases("leaning.pointed_at").before(words, run.start)
            return Run(noun.start, run.end) if noun else run
    return None


def ways_to_add(query: Query, words: Words, values: Mapping[str, Value]) -> list[Completion]:
    """A whole request with more values in it, in each place where they may fit. The best place comes first."""
    pieces = [piece for slot, value in values.items() for piece in _pieces_of(slot, value) if piece.text]
    pointer = pointer_in(words)
    places = [Span(_where_to_add(words), _where_to_add(words)), Span(0, 0)]
    if pieces[0].slot:  # a value with no lead is most often the subject
        places.reverse()
    if pointer:
        places.insert(0, Span(words.starts[pointer.start], words.ends[pointer.end - 1]))
    completions = []
    for start, end in places:
        if query.is_protected(start, end):
            continue
        is_labelled = query.text[:start].rstrip().endswith(pieces[0].text) and not pieces[0].slot
        added = pieces[1:] if is_labelled else pieces
        steps: list[Edit | Copy] = [Copy(start, " ".join(piece.text for piece in added))]
        if start < end:
            steps.append(Edit(start, end, ""))
        completed = query.rewrite(steps)
        completions.append(Completion(completed, _located(added, completed.text, start)))
    return completions


def _located(pieces: Sequence[Piece], text: str, start: int) -> list[Slot]:
    slots = []
    for piece in pieces:
        words = piece.text.strip()
        start = text.index(words, start)
        if piece.slot:
            entity, role = entity_and_role(piece.slot)
            slots.append(Slot(entity, start, start + len(words), None if piece.value == words else piece.value, role))
        start += len(words)
    return slots


def places_of(slots: Sequence[str], values: Mapping[str, Value], text: str) -> dict[str, tuple[int, int]]:
    """Where each value stands as whole words. Two slots with one value take its places in turn."""
    words = Words(text)
    places: dict[str, tuple[int, int]] = {}
    taken: list[Run] = []
    for slot in sorted((slot for slot in slots if slot in values), key=lambda slot: -len(values[slot].text)):
        for run in Phrases([values[slot].text]).find(words):
            if not any(map(run.overlaps, taken)):
                taken.append(run)
                places[slot] = (words.starts[run.start], words.ends[run.end - 1])
                break
    return places
