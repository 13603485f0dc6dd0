"""Score spelling pairs and split rows."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from tachy import Config, Pipeline
from tachy_eval.report import Report, Row, checked, score
from tachy_models.words import plain_words
from tachy_toolkit.labelled.split_rows import Row as SplitRow


def _edits(source: str, target: str) -> dict[tuple[int, int], list[str]]:
    """What stands in place of each changed range of words. Equally long ranges are taken word by word."""
    old, new, edits = plain_words(source), plain_words(target), dict[tuple[int, int], list[str]]()
    for tag, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal" and end - start == last - first:
            edits |= {(at, at + 1): [word] for at, word in enumerate(new[first:last], start) if word != old[at]}
        elif tag != "equal":
            edits[start, end] = new[first:last]
    return edits


def evaluate_spelling(pairs: Sequence[tuple[str, str]], config: Config) -> Report:
    results = map(checked, Pipeline(config, until="correct").pipe(text for text, _ in pairs))
    before, after, precise, recalled = (list[bool]() for _ in range(4))
    wrong, missed = list[Row](), list[Row]()
    for (text, gold), result in zip(pairs, results, strict=True):
        wanted, got = _edits(text, gold), _edits(text, result.corrected)
        before.append(not wanted)
        after.append(plain_words(result.corrected) == plain_words(gold))
        precise += (wanted.get(place) == words for place, words in got.items())
        recalled += (got.get(place) == words for place, words in wanted.items())
        if not after[-1]:
            is_harmed = any(wanted.get(place) != words for place, words in got.items())
            (wrong if is_harmed else missed).append({"text": text, "got": result.corrected, "wanted": gold})
    scores = [
        score("messages right", before, after),
        score("precision", None, precise),
        score("recall", None, recalled),
    ]
    return Report("spelling", "messages, and corrected words", scores, {"false_corrections": wrong, "missed": missed})


def evaluate_splits(rows: Sequence[SplitRow], config: Config) -> Report:
    pipeline, wrong, false_splits = Pipeline(config, until="rewrite"), list[Row](), list[Row]()
    flags: dict[str, tuple[list[bool], list[bool]]] = {
        name: ([], []) for name in ("query count", "queries", "messages")
    }
    for row in rows:
        got = [query.text for query in checked(pipeline.parse(row["text"], row["context"])).queries]
        wanted = list(map(plain_words, row["queries"]))
        for side, queries in enumerate([[plain_words(row["text"])], list(map(plain_words, got))]):
            flags["query count"][side].append(len(queries) == len(wanted))
            flags["queries"][side].extend(queries[at : at + 1] == [query] for at, query in enumerate(wanted))
            flags["messages"][side].append(queries == wanted)
        if not flags["messages"][1][-1]:
            (false_splits if len(got) > len(wanted) else wrong).append(
                {"text": row["text"], "got": got, "wanted": row["queries"]}
            )
    scores = [score(name, *sides) for name, sides in flags.items()]
    return Report(
        "split", "exact matches, word for word", scores, {"false_splits": false_splits, "other_misses": wrong}
    )
