"""The lists that show an owner where tachy hurts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tachy_eval.comparing import Comparison
from tachy_eval.conditions import AS_GIVEN, NO_DIACRITICS, TYPING_NOISE, Case
from tachy_eval.grouping import CorrectionGroups
from tachy_eval.labels import flattened, is_right
from tachy_eval.report import Listing, Row
from tachy_models.words import plain_words

_SHORT_FORM = "teencode"  # the kind of a correction that spells one out


class Trial(NamedTuple):
    """One labelled message in one condition, and what became of it."""

    condition: str
    case: Case
    outcome: Comparison

    @property
    def is_right_without(self) -> bool:
        return is_right(self.outcome.intents_without or [], self.case.labels)

    @property
    def is_right_with(self) -> bool:
        return is_right(self.outcome.intents_with or [], self.case.labels)

    @property
    def is_broken(self) -> bool:
        return self.is_right_without and not self.is_right_with

    @property
    def is_broken_by_words(self) -> bool:
        """Broken, and not by a false split."""
        return self.is_broken and len(self.outcome.queries) <= self.requests

    @property
    def requests(self) -> int:
        return len(flattened(self.case.labels))

    def to_row(self) -> Row:
        return {"condition": self.condition, **self.outcome.to_row(), "wanted": self.case.labels}


def broken_messages(trials: Sequence[Trial]) -> Listing:
    rows = [trial.to_row() for trial in trials if trial.is_broken]
    explanation = "These were right without tachy, and are wrong with it."
    return Listing("broken", "Messages that tachy breaks", explanation, rows, is_never_cut=True)


def missed_splits(trials: Sequence[Trial]) -> Listing:
    missed = [trial for trial in trials if len(trial.outcome.queries) < trial.requests and not trial.is_right_with]
    explanation = "These hold more requests than tachy found."
    return Listing("missed_splits", "Missed splits", explanation, [trial.to_row() for trial in missed])


def false_splits(trials: Sequence[Trial]) -> Listing:
    rows = [trial.to_row() for trial in trials if len(trial.outcome.queries) > trial.requests]
    explanation = "These were cut into more requests than their labels name."
    return Listing("false_splits", "False splits", explanation, rows)


def own_corrections(trials: Sequence[Trial]) -> Listing:
    groups = CorrectionGroups("broken")
    for trial in trials:
        if trial.condition == AS_GIVEN:
            for fix in trial.outcome.corrections:
                groups.add(fix, trial.outcome, is_harmed=trial.is_broken_by_words)
    explanation = (
        "Many of these fix your own typos and short forms; look for names and terms that should have been kept. "
        "The likeliest to have broken a message come first."
    )
    return Listing("corrections", "Corrections to your messages as given", explanation, groups.rows())


def false_corrections(trials: Sequence[Trial]) -> Listing:
    """A word that tachy also corrects as given may be the owner's typo, so nothing is known of its right form."""
    own_fixes = {trial.outcome.text: trial.outcome.corrections for trial in trials if trial.condition == AS_GIVEN}
    groups = CorrectionGroups("broken")
    for trial in trials:
        if trial.condition not in (NO_DIACRITICS, TYPING_NOISE):
            continue
        typed = trial.case.typed
        for fix in trial.outcome.corrections:
            start, end = typed.to_original(fix.start, fix.end)
            wanted = typed.original[start:end]
            is_in_doubt = any(own.start < end and start < own.end for own in own_fixes.get(typed.original, ()))
            is_own_short_form = fix.kind == _SHORT_FORM and fix.original == wanted
            if is_in_doubt or is_own_short_form:
                continue
            if plain_words(fix.replacement) != plain_words(wanted):
                groups.add(fix, trial.outcome, is_harmed=trial.is_broken_by_words, wanted=wanted)
    explanation = "In the unaccented and mistyped copies, tachy wrote something other than your own word."
    return Listing("false_corrections", "Words that tachy did not restore", explanation, groups.rows())


def confused_intents(trials: Sequence[Trial]) -> Listing:
    confusions = Counter[tuple[str, str]]()
    for trial in trials:
        answers = trial.outcome.intents_with or []
        if trial.condition == AS_GIVEN and len(answers) == 1 and not trial.is_right_with:
            confusions[trial.case.labels[0], answers[0]] += 1
    rows = [{"wanted": wanted, "got": got, "count": count} for (wanted, got), count in confusions.most_common()]
    explanation = "What the NLU answered instead, with tachy, on your messages as given."
    return Listing("confused_intents", "Confused intents", explanation, rows)
