"""Ask the NLU without touching the message, since this work may still be running after its deadline."""

from collections.abc import Sequence

from tachy import Nlu, Query, Understanding


def answers_for(queries: Sequence[Query], other_texts: Sequence[str], nlu: Nlu) -> list[Understanding]:
    """For each query, and then each other text. An NLU that is absent, or that bills or logs, gives no new ones."""
    texts = [*(query.text for query in queries), *other_texts]
    known = {query.text: query.understanding for query in queries if query.is_understood}
    unknown = [text for text in texts if text not in known]
    if unknown and nlu.is_free:
        known.update(zip(unknown, nlu.ask(unknown), strict=True))
    return [known.get(text, Understanding()) for text in texts]
