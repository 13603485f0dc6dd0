"""A review: undo a split when the NLU makes nothing of a piece, but understands the whole message."""

from tachy import Message, Nlu, Query, hookimpl

needs_intents = False  # it asks for them itself, and only about the few messages that were split
waits = False


@hookimpl
def review(message: Message, nlu: Nlu) -> list[Query] | None:
    if len(message.queries) < 2 or not nlu.is_free:
        return None
    whole = message.whole()
    of_whole, *of_pieces = nlu.understand([whole, *message.queries])
    if of_whole.intent and not all(piece.intent for piece in of_pieces):
        return [whole]
    return None
