"""Score the corrector alone, on messages that come with their correct spelling."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from tachy import Config, Pipeline
from tachy_eval.comparing import checked, composed
from tachy_eval.report import Listing, Report, Row, Score
from tachy_eval.verdicts import judge_rows
from tachy_models.words import plain_words

Edits = dict[tuple[int, int], list[str]]  # what stands in place of each changed range of words


def evaluate_spelling(pairs: Sequence[tuple[str, str]], config: Config) -> Report:
    with Pipeline(config, until="correct") as pipeline:
        results = [checked(result) for result in pipeline.pipe(composed(text) for text, _ in pairs)]
    right_without = []
    right_with = []
    precise: list[bool] = []
    recalled: list[bool] = []
    harmed: list[Row] = []
    missed: list[Row] = []
    for result, (_, gold) in zip(results, pairs, strict=True):
        wanted = _edits(result.text, gold)
        made = _edits(result.text, result.corrected)
        are_made_edits_wanted = [wanted.get(place) == words for place, words in made.items()]
        is_right = plain_words(result.corrected) == plain_words(gold)
        right_without.append(not wanted)
        right_with.append(is_right)
        precise += are_made_edits_wanted
        recalled += [made.get(place) == words for place, words in wanted.items()]
        if not is_right:
            misses = missed if all(are_made_edits_wanted) else harmed
            misses.append({"text": result.text, "got": result.corrected, "wanted": composed(gold)})

    messages = Score("messages right", "every word is as in `gold`", right_without, right_with)
    scores = [
        messages,
        Score("precision", "of the words that tachy changed, those that it got right", [], precise),
        Score("recall", "of the words that needed changing, those that it got right", [], recalled),
    ]
    listings = [
        Listing("false_corrections", "False corrections", "A word was changed wrongly.", harmed, is_never_cut=True),
        Listing("missed", "Missed corrections", "A word that needed changing was left.", missed),
    ]
    return Report("spelling", judge_rows(messages), "messages and words spelled right", scores, listings=listings)


def _edits(source: str, target: str) -> Edits:
    """Ranges that keep their length are taken word by word."""
    old = plain_words(source)
    new = plain_words(target)
    edits: Edits = {}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        replacement = new[new_start:new_end]
        if len(replacement) != end - start:
            edits[start, end] = replacement
            continue
        for at, word in enumerate(replacement, start):
            if word != old[at]:
                edits[at, at + 1] = [word]
    return edits
