"""Say in a few sentences whether tachy helps a bot."""

import math
from collections.abc import Sequence

from tachy_eval.comparing import CHOOSING_AN_NLU
from tachy_eval.conditions import AS_GIVEN, MULTI_INTENT, NO_DIACRITICS, TYPING_NOISE
from tachy_eval.report import Score, Verdict
from tachy_eval.wording import listed
from tachy_toolkit.terminal import counted

_ADJECTIVES = {NO_DIACRITICS: "unaccented", TYPING_NOISE: "mistyped", MULTI_INTENT: "multi-intent"}
_BEYOND_CHANCE = 2  # standard deviations


def judge(scores: Sequence[Score], unseen_labels: Sequence[str], *, is_fitted: bool) -> Verdict:
    """`scores` begins with the messages as given."""
    given = scores[0]
    gaining = [score for score in scores if score.fixed > score.broken]
    losing = [score for score in scores if score.fixed < score.broken]
    details = [_effect_as_given(given)]
    if given in losing and gaining:
        details.append(_break_even(given, gaining))
    if losing and not is_fitted:
        details.append("`tachy fit` on your training examples teaches it your bot's words and requests.")
    if unseen_labels:
        labels = f"{counted(len(unseen_labels), 'label')} ({listed(unseen_labels)})"
        details.append(f"The NLU never gave or ranked {labels}; check that it is the right NLU for these messages.")

    if gaining and losing:
        return Verdict("mixed", f"tachy helps with {_kinds(gaining)}, but hurts {_kinds(losing)}.", details)
    if gaining:
        return Verdict("good", f"tachy helps with {_kinds(gaining)}, and loses in no condition.", details)
    if losing:
        return Verdict("bad", f"tachy hurts {_kinds(losing)}, and gains in no condition.", details)
    return Verdict("neutral", "tachy neither helps nor hurts on these messages.", details)


def judge_rows(messages: Score) -> Verdict:
    """For the corrector or the splitter alone."""
    total = counted(len(messages.right_with), "message")
    headline = f"Of {total}, tachy fixes {messages.fixed:,} and breaks {messages.broken:,}."
    if messages.fixed < messages.broken:
        return Verdict("bad", headline)
    if messages.broken:
        return Verdict("mixed", headline)
    return Verdict("good" if messages.fixed else "neutral", headline)


def knows_no_label(labels: Sequence[str], answers: Sequence[str]) -> Verdict:
    answered = f"it answers {listed(answers)}" if answers else "it gave no intent at all"
    details = [f"Your labels are {listed(labels)}, but {answered}.", CHOOSING_AN_NLU]
    return Verdict("bad", "Nothing was scored: this NLU knows none of your labels.", details)


def _kinds(scores: Sequence[Score]) -> str:
    kinds = ["your messages as given"] if scores[0].name == AS_GIVEN else []
    adjectives = [_ADJECTIVES[score.name] for score in scores if score.name != AS_GIVEN]
    if adjectives:
        kinds.append(f"{listed(adjectives)} messages")
    return ", as well as ".join(kinds)


def _effect_as_given(given: Score) -> str:
    messages = counted(len(given.right_with), "message")
    sentence = f"Of your {messages} as given, it fixes {given.fixed:,} and breaks {given.broken:,}."
    # A sign test: if each change were a coin toss, the difference would have this standard deviation.
    deviation = math.sqrt(given.fixed + given.broken)
    if 0 < abs(given.fixed - given.broken) < _BEYOND_CHANCE * deviation:
        sentence += " So small a difference may be chance."
    return sentence


def _break_even(given: Score, gaining: Sequence[Score]) -> str:
    """The share of each harder kind at which its gain equals the loss on all the other messages."""
    loss = (given.broken - given.fixed) / len(given.right_with)
    shares = []
    for score in gaining:
        gain = (score.fixed - score.broken) / len(score.right_with)
        shares.append(f"{math.ceil(100 * loss / (loss + gain))}% {_ADJECTIVES[score.name]}")
    return f"The gains repay that if real traffic is at least {listed(shares, 'or')}."
